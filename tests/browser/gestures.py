"""Mouse and keyboard input for the widgets."""

# Each widget's gestures, in order. An integer target is a panel index; a string is a control's label.
GESTURES = {
    "AttractorViewer": [("rotate", 1), ("click", 0), ("slide", "tau"), ("key", "turn")],
    "NeighbourHighlighter": [
        ("click", 3),
        ("slide", "E"),
        ("rotate", 0),
        ("click", 0),
        ("key", "row"),
    ],
    "ThetaSlider": [("slide", "theta"), ("rotate", 0), ("click", 1), ("click", 4), ("key", "theta")],
    "CCMAnimator": [("slide", "library"), ("click", 0), ("key", "library")],
    "LibraryAnimator": [("click", 2), ("button", "Draw again")],
    "SkillExplorer": [("click", 0), ("slide", "noise"), ("button", "Draw again"), ("key", "tp")],
    "InteractionExplorer": [("slide", "ridge"), ("rotate", 1), ("click", 0), ("key", "theta")],
    "MultiviewExplorer": [("click", 0), ("rotate", 1), ("slide", "views averaged"), ("key", "view drawn")],
    "SurrogateExplorer": [("menu", "kind"), ("slide", "E")],
    "LagExplorer": [("click", 0), ("key", "tp"), ("slide", "E")],
    "ForecastExplorer": [("click", 0), ("slide", "steps"), ("key", "nudge"), ("key", "origin")],
    "StabilityExplorer": [("click", 2), ("slide", "steps"), ("key", "E")],
    "NetworkExplorer": [("click", 0), ("click", 2), ("key", "false discovery rate")],
}
PLAYABLE_WIDGETS = {
    "AttractorViewer",
    "CCMAnimator",
    "LibraryAnimator",
    "SurrogateExplorer",
    "StabilityExplorer",
}


def perform_gesture(tab, action, target):
    """Perform one (action, target) entry of `GESTURES`."""
    if action == "rotate":
        tab.drag_mouse(tab.get_panel_point(target), (60, 25))
    elif action == "click":
        tab.page.mouse.click(*tab.get_panel_point(target, 0.8, 0.55))
    elif action == "slide":
        tab.drag_slider(target, 28)
    elif action == "key":
        tab.press_slider_key(target, "ArrowRight")
    elif action == "menu":
        tab.get_control(target).locator("select").focus()
        for key in "Space", "ArrowUp", "Enter":
            tab.page.keyboard.press(key)
            tab.page.wait_for_timeout(300)
    else:
        tab.widget.get_by_role("button", name=target).click()


def use_each_control(tab):
    """Use each control and panel once, including controls that appear later, and yield its description."""
    page, controls, used_indices = tab.page, tab.widget.locator(".edm-control"), set()
    while unused_indices := [
        i for i, text in enumerate(controls.all_inner_texts()) if text and i not in used_indices
    ]:
        used_indices.add(unused_indices[0])
        control = controls.nth(unused_indices[0])
        name = control.inner_text().strip().split("\n")[0]
        if (menu := control.locator("select")).count():
            menu.select_option(index=menu.evaluate("menu => (menu.selectedIndex + 1) % menu.length"))
        elif (track := control.locator(".noUi-base")).count():
            track.click(position={"x": 0.4 * track.bounding_box()["width"], "y": 2})
        else:
            control.locator("input, button").click()
        yield name
    for panel_index, panel in enumerate(tab.widget.locator(".edm-panel:has(.bqplot)").all()):
        if "edm-rotatable" in panel.get_attribute("class"):
            tab.drag_mouse(tab.get_panel_point(panel_index), (50, 20), steps=3)
            yield f"a drag on panel {panel_index}"
        if "edm-clickable" in panel.get_attribute("class"):
            page.mouse.click(*tab.get_panel_point(panel_index, 0.8, 0.55))
            yield f"a click on panel {panel_index}"
