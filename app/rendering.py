"""HTML and SVG from app/templates. Every value is escaped."""

from jinja2 import Environment, PackageLoader

from app.words import clock, count

_templates = Environment(
    loader=PackageLoader("app"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters |= {"clock": clock, "count": count}


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
