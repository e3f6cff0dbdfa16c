"""The Workbench: a guided analysis from a file (`loading`), through `analysis`, to a `report`."""
