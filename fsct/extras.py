from fsct.system.extras import require

__all__ = ["require"]
