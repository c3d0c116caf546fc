from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """Axe finds nothing in light or in dark, and the page fits a phone's width."""
    page.add_style_tag(content="* { transition: none !important }")
    for _ in ("light", "dark"):
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        page.get_by_label("Switch between light and dark").click()
    size = page.viewport_size
    page.set_viewport_size({"width": 375, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    page.set_viewport_size(size)
