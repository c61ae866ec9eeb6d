"""Exported notebooks, in a real browser."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.browser import Browser, browser
from harness.e2e import ProductTest

SALES = """
```sql sales
SELECT '2026-03-07' AS day, 'north' AS "shop.name", 10 AS "it's [""net""]",
       '2026-03-08 02:30:00' AS at
UNION ALL SELECT '2026-03-08', 'north', 30, '2026-03-08 03:30:00'
UNION ALL SELECT '2026-03-08', 'south', 20, '2026-03-08 04:30:00'
UNION ALL SELECT '2026-03-09', 'south', NULL, NULL
```
"""
NET = 'it\'s ["net"]'
MARKS = ".role-mark > *"
LABEL = "e.getAttribute('aria-label')"


def chart(name: str, data: str, mark: object, encoding: dict[str, object], **rest: object) -> str:
    """A channel that is given as text is that field."""
    encoding = {key: {"field": it} if isinstance(it, str) else it for key, it in encoding.items()}
    spec = json.dumps({"mark": mark, "encoding": encoding} | rest)
    return f"```chart {name} data={data}\n{spec}\n```\n"


@contextmanager
def listener() -> Iterator[tuple[str, list[str]]]:
    """The address of a web server, and the paths that it is asked for."""
    paths: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            paths.append(self.path)
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


class PageTest(ProductTest):
    databases = ("sqlite",)

    def export(self, notebook: str) -> None:
        self.space.write("flow.lua", "")
        self.space.write("n.md", notebook)
        self.roux("notebook", "export", "n.md", "-o", "n.html")

    def visit(self, tab: Browser) -> None:
        tab.load((self.space.folder / "n.html").as_uri())
        self.wait_until(lambda: not tab.each(".chart:not([data-state])"), "the charts are drawn")

    def test_charts_draw_the_same_in_any_zone_and_at_any_width(self) -> None:
        total = {"field": NET, "aggregate": "sum"}
        clock = {"field": "at", "timeUnit": "hoursminutes"}
        since = [
            {"filter": {"field": "day", "range": ["2026-03-08", "2026-03-09"]}},
            {"filter": "datum.day == '2026-03-08' && date(datum.day) == 8"},
        ]
        self.export(
            SALES
            + chart("bars", "sales", "bar", {"x": "day", "y": total, "color": "shop.name"})
            + chart("days", "sales", "point", {"x": "day", "y": NET}, transform=since)
            + chart("times", "sales", "tick", {"x": clock})
            + chart("broken", "sales", "bar", {}, transform=[{"filter": "1 +"}])
        )
        with browser(self.space) as tab:
            for zone in ("America/Los_Angeles", "Pacific/Auckland"):
                tab.call("Emulation.setTimezoneOverride", timezoneId=zone)
                self.visit(tab)
                self.assert_marks(tab)
            self.assertIn("could not be drawn", tab.each("#cell-broken figure > div")[0])
            self.assertEqual(tab.complaints(), [])

            tab.dispatch(f"#cell-bars {MARKS}:first-child", "pointermove")
            self.assertEqual(
                dict(zip(tab.each(".tooltip dt"), tab.each(".tooltip dd"), strict=True)),
                {"day": "2026-03-07", f"Sum of {NET}": "10", "shop.name": "north"},
            )

            tab.resize(360)
            fits = "e.getBoundingClientRect().right <= 360"
            self.wait_until(lambda: tab.each("svg", fits) == [True] * 3, "the charts fit a phone")
            self.assertEqual(tab.each("html", "e.scrollWidth <= 360"), [True])

    def assert_marks(self, tab: Browser) -> None:
        heights = tab.each(f"#cell-bars {MARKS}", "e.getBBox().height")
        self.assertEqual([round(height / heights[0], 2) for height in heights], [1, 3, 2])
        self.assertEqual(
            tab.each(f"#cell-days {MARKS}", LABEL),
            [f"day: 2026-03-08 00:00:00; {NET}: {net}" for net in (30, 20)],
        )
        self.assertEqual(  # the first is a time that Los Angeles skips
            tab.each(f"#cell-times {MARKS}", f"{LABEL}.slice(-5)"), ["02:30", "03:30", "04:30"]
        )

    def test_what_users_wrote_runs_nothing_and_fetches_nothing(self) -> None:
        with listener() as (url, paths), browser(self.space) as tab:
            markup = (
                f'</script></title></pre><!--<script>ran=1</script><img src="{url}/img" '
                "onerror=ran=1>"
            )
            self.export(hostile_notebook(markup, url))
            self.visit(tab)
            self.assertEqual(tab.each(".chart", "e.dataset.state"), ["drawn", "failed", "drawn"])
            self.assertEqual(tab.each("#cell-rows th, #cell-rows td")[::4], [markup, markup])
            self.assertEqual(tab.each("#cell-said samp"), [markup + "\n", markup])

            tab.dispatch(f"#cell-tips {MARKS}", "pointermove")
            self.assertIn(markup, tab.each(".tooltip dd"))
            tab.dispatch(f"#cell-tips {MARKS}", "click")
            self.assertEqual(tab.each("img, iframe, link, object, [onerror]", "e.outerHTML"), [])
            self.assertEqual([link for link in tab.each("a", "e.href") if url not in link], [])

            # Even if markup did get in, the page's policy would stop it.
            added = json.dumps(
                f'<img id=added src="{url}/added" onerror=ran=1><script>ran=1</script>'
            )
            tab.evaluate(f"document.body.append(new Range().createContextualFragment({added}))")
            self.wait_until(lambda: tab.evaluate("added.complete"), "the picture is given up")
            self.assertEqual(tab.evaluate("typeof ran"), "undefined")

            tab.call("Page.navigate", url=f"{url}/end")
            self.assertEqual(paths, ["/end"])


def hostile_notebook(markup: str, url: str) -> str:
    name = '"' + markup.replace('"', '""') + '"'
    escape = [{"calculate": "datum['constr' + 'uctor'].constructor('ran=1')()", "as": "x"}]
    button = {"input": "image", "src": f"{url}/input", "onerror": "ran=1"}
    paint = {"field": "paint", "scale": None}
    return f"""
# {markup}

[a](javascript:ran=1) [b](data:text/html,x) ![c]({url}/picture) <iframe src="{url}/frame"></iframe>

<link rel="stylesheet" href="{url}/style"><meta http-equiv="refresh" content="0;{url}/refresh">

```sql rows
SELECT '{markup}' AS {name}, 1 AS n, 'javascript:ran=1' AS link,
       'url({url}/paint#p)' AS paint /* {markup} */
```
```lua said
print([[{markup}]])
return [[{markup}]]
```
""" + "".join(
        (
            chart(
                "tips",
                "rows",
                "bar",
                {"x": markup, "y": "n", "href": "link", "fill": paint},
                title=markup,
                usermeta={"embedOptions": {"config": f"{url}/config"}},
            ),
            chart("escape", "rows", "bar", {}, transform=escape),
            chart("bound", "rows", "bar", {}, params=[{"name": "p", "bind": button}]),
        )
    )
