from fsct.system.resources import ASSETS, asset

__all__ = ["ASSETS", "asset"]
