"""The explorers: one interactive widget for each method of the engine.

Each has a directory of four modules, in which each imports only from those before it:

- `settings.py`: the settings class, which declares the traits, and the types of the view data.
- `scene.py`: pure functions from the settings and view data to a scene.
- `tour.py`: the stages of the tour.
- `widget.py`: the public class, with its resolvers, computations and controls.

`common/` holds the modules that they build on.
"""
