"""Browser tests of the Tries in 12-your-own-data.ipynb."""

import numpy as np
from playwright.sync_api import expect
from pytest import approx

from tests.browser.tries.page_objects import compute_correlation


def try_missing_value_code_lowers_skill(cell):
    """
    Read the table of warnings, then press Skill and note rho.
    Go back to Data, and set keep codes to no.
    At first, the three values of -999 squash all the other counts into a thin line.
    they drag rho from 0.96 down to 0.14
    The Workbench chooses its own E, and fares much the same.
    """
    workbench = cell.get_widget()
    warnings = workbench.element.locator(".edm-prose table")
    expect(warnings).to_contain_text("-999")
    assert np.sum(workbench.get_panel("daphnia").get_points("line", "blue")[:, 1] < -900) == 3
    workbench.click_button("Skill")
    assert workbench.get_panel("Predicted").get_title_number("rho") == approx(0.14, abs=0.02)

    workbench.click_button("Data")
    workbench.select_option("keep codes", "no")
    expect(warnings).not_to_contain_text("daphnia")
    assert workbench.get_panel("daphnia").get_points("line", "blue")[:, 1].min() > -10
    workbench.click_button("Skill")
    assert workbench.get_panel("Predicted").get_title_number("rho") == approx(0.96, abs=0.01)


def try_every_workbench_step(cell):
    """
    There is one arrow: bosmina drives daphnia down, at lag -2.
    Under link, choose nitrate → daphnia, and watch the slope.
    For nitrate the errors lie nearly flat.
    Then visit the other steps from left to right
    Interactions and What if miss the link
    Report offers a summary, a table of results and the code that repeats the analysis.
    """
    workbench = cell.get_widget()
    assert "support 1 of the 6 links" in workbench.caption
    assert "Knowing bosmina at lag -2" in workbench.caption
    assert "drives it down" in workbench.get_panel("Direct links").labels
    assert (
        compute_correlation(
            workbench.get_panel("Errors of a forecast without bosmina").get_points("dots", "blue")
        )
        < -0.35
    )
    workbench.select_option("link", "nitrate → daphnia")
    assert (
        abs(
            compute_correlation(
                workbench.get_panel("Errors of a forecast without nitrate").get_points("dots", "blue")
            )
        )
        < 0.1
    )

    for step, title in [
        ("Data", "daphnia"),
        ("Embedding", "The states"),
        ("Skill", "Skill against E"),
        ("Nonlinearity", "Skill against theta"),
        ("Chaos", "The gap between them"),
        ("Interactions", "The effect of bosmina on daphnia"),
    ]:
        workbench.click_button(step)
        assert workbench.get_panel(title).state["marks"], step
    slopes = workbench.get_panel("The effect of bosmina on daphnia").get_points("line", "blue")[:, 1]
    assert slopes.min() < 0 < slopes.max()
    workbench.click_button("Forecast")
    expect(workbench.element).to_contain_text("The intervals assume")
    workbench.click_button("What if")
    band = workbench.get_panel("Effect of bosmina").get_points("area", "green")[:, 1]
    assert np.mean(band < 0) == approx(0.5, abs=0.1)  # one edge lies below zero, and one above
    workbench.click_button("Report")
    expect(workbench.element.locator("a[download]")).to_have_text(
        ["Download summary.txt", "Download results.csv", "Download analysis.py"]
    )
