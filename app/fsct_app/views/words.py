"""Numbers and messages as people read them."""


def clock(seconds: float) -> str:
    """Whole seconds that have passed, as the page's timer shows them."""
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes}:{seconds:02}"


def sentence(text: str) -> str:
    """An error's text, with a full stop."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
