"""Working the teaching pages' pictures with a mouse."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect


def settings(app):
    return {key: values[0] for key, values in parse_qs(urlsplit(app.page.url).query).items()}


def marks(app, name):
    return app.main.locator(f'svg.picture [data-name="{name}"] path')


def shapes(app, name):
    marks(app, name).first.wait_for(state="attached")
    return marks(app, name).evaluate_all("paths => paths.map(path => path.getAttribute('d'))")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(app, start, end):
    app.page.mouse.move(*start)
    app.page.mouse.down()
    app.page.mouse.move(*end, steps=4)
    app.page.mouse.up()


def changed(app, action):
    """Do something that changes the address, and wait for the picture that follows."""
    before = app.page.url
    action()
    expect(app.page).not_to_have_url(before)
    app.settle()


def show_part(app, title):
    changed(app, app.main.get_by_role("radio", name=title).click)


def assert_picture_is_in_view(app):
    pictures = app.main.locator("svg.picture, .js-plotly-plot")
    pictures.first.wait_for()
    box = pictures.first.bounding_box()
    assert box["height"] > 250 and box["y"] + box["height"] <= 720, app.page.url
