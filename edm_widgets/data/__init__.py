"""Input conversion and validation, the regular time grid, model systems and bundled data sets."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach(__name__, submodules=["datasets", "systems"])
