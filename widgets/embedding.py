"""A Bokeh figure as JSON for the browser."""

from typing import Any

import bokeh
from bokeh.core.serialization import Serializer


def as_item(figure: Any) -> dict[str, Any]:
    """What `bokeh.embed.json_item` gives, without its several passes over every model."""
    document = {"version": bokeh.__version__, "roots": [Serializer(deferred=False).encode(figure)]}
    return {"doc": document, "root_id": figure.id}
