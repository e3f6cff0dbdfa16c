"""Score the links that a method detects against a simulation's true links."""

import edm_widgets as edm


def detect_links(table, **options):
    """Return the (cause, effect) pairs that `edm.network` supports."""
    links = edm.network(table, **options).supported
    return set(zip(links.cause, links.effect, strict=True))


def format_recovery(detected_links, true_links):
    """Format "recall / false discovery proportion", pooled over runs. Each argument has one item per run."""
    true_positive_count = sum(
        len(detected & set(expected)) for detected, expected in zip(detected_links, true_links, strict=True)
    )
    recall = true_positive_count / sum(map(len, true_links))
    precision = true_positive_count / max(sum(map(len, detected_links)), 1)
    return f"{recall:.0%} / {1 - precision:.0%}"
