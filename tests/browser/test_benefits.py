"""The tabs Who benefits and Balance in Chromium, under real mouse input."""

from playwright.sync_api import expect

HOSTILE = '<img src=x onerror="window.hacked=1">'
EXPLORER = f"""
rng = np.random.default_rng(0)
noise = lambda: rng.normal(size=500)
data = pd.DataFrame({{"Age": noise(), "Z": noise(), {HOSTILE!r}: noise() > 0}})
data["X"] = data.Z + noise() > 0
data["M"] = data.X + noise()
data["Y"] = data.M + data.Z + data.X * data.Age + noise()
dag = [*map(tuple, "ZX ZY XM MY XY".split()), ("Age", "Y"), ({HOSTILE!r}, "Y")]
ex = Explorer(data, dag, "X", "Y", baseline=True)
"""


def open_tab(app, title):
    app.page.get_by_role("tab", name=title).click()
    app.settle()
    return app.page.locator(".slem-beside")


def test_a_click_or_a_key_plots_a_moderator_and_balance_is_shown(app):
    app.mount(EXPLORER)
    assert app.run("'Who benefits' in ex.tabs.views.made") is False
    panel = open_tab(app, "Who benefits")
    expect(panel).to_contain_text("The effect varies with Age.")
    rows, plot = panel.locator("tbody tr"), panel.locator(".slem-plot")
    ranking = app.run("[*ex.learner.heterogeneity('X', 'Y').index]")
    assert rows.locator("button").all_inner_texts() == ranking and HOSTILE in ranking

    rows.first.click()
    expect(plot).to_contain_text("among those with each Age")
    expect(plot.locator(".slem-plot-frame")).to_be_in_viewport(ratio=1)
    expect(rows.first.locator("button")).to_have_attribute("aria-pressed", "true")
    app.page.keyboard.press("Tab")
    app.page.keyboard.press("Enter")
    expect(plot).to_contain_text(f"among those with each {ranking[1]}")
    assert app.run("ex.moderator") == ranking[1]
    panel.get_by_text("1 variable left out").click()
    expect(panel.get_by_text("It is affected by X.")).to_be_visible()

    panel = open_tab(app, "Balance")
    after = app.run("ex.learner.balance('X', 'Y').loc['Z', 'after']")
    expect(panel.locator("tbody tr").last.locator("td").nth(2)).to_contain_text(f"{after:.2f}")
    expect(panel.locator(".slem-levels > span").first).to_have_text("Z")
    expect(panel.locator(".slem-plot .dot")).to_have_count(6)
    expect(panel.locator(".slem-plot svg.svg-figure")).to_be_in_viewport(ratio=0.99)
    assert panel.locator("img").count() == 0
