"""How a practice went."""

from fsct.coaching.history import Practice
from fsct_app.views import timeline
from fsct_app.views.rendering import render


def summary(practice: Practice) -> str:
    # The time spent getting into a pose comes before its bar.
    bars = [
        timeline.Bar(
            e.pose,
            e.start if e.outcome == "skipped" else e.end - e.held,
            e.end,
            e.form,
            e.outcome == "skipped",
        )
        for e in practice.entries
    ]
    picture = timeline.svg(bars, max((bar.end for bar in bars), default=0))
    return render("summary.html", practice=practice, timeline=picture)
