"""Reading the HTML that the explorer writes."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """`text` is what a reader can see, with its spaces tidied."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.images, self._texts = [], set(), [], []
        self._unseen = False
        self.feed(html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)
        self.images += [dict(attributes)] * (tag == "img")
        self._texts += " " * (tag in ("td", "th", "div", "p"))
        self._unseen = tag in ("script", "style")

    def handle_endtag(self, tag):
        self._unseen = False

    def handle_data(self, text):
        self._texts += [text] * (not self._unseen)

    def says(self, *texts):
        return all(" ".join(text.split()) in self.text for text in texts)
