"""Teaching material: the stepper's presets, and the notebooks' exercises."""
