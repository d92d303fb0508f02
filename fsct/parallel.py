from fsct.system.parallel import cores, ordered, prefetched

__all__ = ["cores", "ordered", "prefetched"]
