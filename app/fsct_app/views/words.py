"""Numbers as people read them."""


def clock(seconds: float) -> str:
    """Whole seconds that have passed, as the page's timer shows them."""
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes}:{seconds:02}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
