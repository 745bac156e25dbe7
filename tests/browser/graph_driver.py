"""Drives the DAG editor with real mouse input, and reads what Cytoscape has really drawn."""

CY = "document.querySelector('.slem-editor .custom-widget')._cyreg.cy"


class Graph:
    def __init__(self, app):
        self.app, self.page, self.mouse = app, app.page, app.page.mouse
        self.box = app.page.locator(".slem-editor")
        self.surface = self.box.locator(".slem-surface")
        self.message = self.box.get_by_role("status")
        self.surface.wait_for()
        app.settle()

    def ask(self, expression, given=None):
        """Evaluate JavaScript in which `cy` is the graph and `given` the argument."""
        return self.page.evaluate(f"given => {{ const cy = {CY}; return {expression}; }}", given)

    def variables(self, selector=""):
        return sorted(self.ask("cy.nodes(given || undefined).map(n => n.id())", selector))

    def arrows(self, selector=""):
        ends = "cy.edges(given || undefined).map(e => [e.source().id(), e.target().id()])"
        return sorted(map(tuple, self.ask(ends, selector)))

    def positions(self):
        return dict(self.ask("cy.nodes().map(n => [n.id(), [n.position().x, n.position().y]])"))

    def of_arrow(self, source, target, expression):
        edge = "cy.getElementById(given[0]).edgesTo(cy.getElementById(given[1]))[0]"
        return self.ask(f"(edge => {expression})({edge})", [source, target])

    def labels(self):
        return self.box.locator(".slem-label").all_text_contents()

    def notes(self):
        notes = self.box.locator(".slem-node-note")
        return dict(notes.evaluate_all("all => all.map(n => [n.dataset.variable, n.textContent])"))

    def pixel(self, point):
        frame = self.surface.bounding_box()
        return frame["x"] + point["x"], frame["y"] + point["y"]

    def centre(self, name):
        return self.pixel(self.ask("cy.getElementById(given).renderedPosition()", name))

    def rim(self, name):
        x, y = self.centre(name)
        return x + self.ask("cy.getElementById(given).renderedWidth()", name) / 2 - 1, y

    def click(self, name):
        self.mouse.click(*self.centre(name))

    def click_arrow(self, source, target):
        self.mouse.click(*self.pixel(self.of_arrow(source, target, "edge.renderedMidpoint()")))

    def drag(self, start, end):
        self.mouse.move(*start)
        self.mouse.down()
        self.mouse.move(*end, steps=3)
        self.mouse.up()
        self.app.settle()

    def draw(self, source, target):
        self.drag(self.centre(source), self.centre(target))

    def press(self, name):
        """Click the button with this accessible name."""
        self.box.get_by_role("button", name=name, exact=True).click(force=True)
        self.app.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.app.settle()
