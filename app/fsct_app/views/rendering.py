"""HTML and SVG from the templates. Every value is escaped."""

from jinja2 import Environment, PackageLoader

from fsct.wording import count
from fsct_app.views.words import clock

_templates = Environment(
    loader=PackageLoader("fsct_app.views"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters |= {"clock": clock, "count": count}


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
