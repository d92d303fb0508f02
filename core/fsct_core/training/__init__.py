"""From a dataset and settings to a calibrated checkpoint."""
