"""Notebooks and dashboards through the server's API."""

import random
import uuid
from typing import Any
from urllib.parse import urlsplit

from harness.e2e import ProductTest
from harness.served import OWNER_TOKEN, Served, served

Block = dict[str, Any]

FLOW = """
dataset "staff_file" { file = "staff.csv" }
recipe.prepare "staff" { input = "staff_file" }
role "analyst" { read = { staff = { "name", "team" } }, %(login)s }
role "author" { read = { staff = { "name", "team" } }, can = { "edit" }, %(login)s }
role "engineer" { can = { "edit", "build" } }
"""
STAFF = "name,team,wage\nAnn,north,4101\nBob,south,3902\n=Cy,south,3903\n"
REPORT = """# Staff

Some private prose.

```sql teams dashboard=yes
SELECT team, COUNT(*) AS people FROM staff GROUP BY 1 ORDER BY 1
```
```sql pay dashboard=wide
SELECT name, wage FROM staff ORDER BY 2
```
```chart pay_chart data=pay dashboard=yes
{"mark": "bar", "encoding": {"x": {"field": "name"}, "y": {"field": "wage"}}}
```
```lua count dashboard=yes
print("a private remark")
return #teams
```
```sql unchosen
SELECT name FROM staff ORDER BY wage
```
"""

# For each way to write a block: what stands before its text, before each line of it, and after it.
CELL_SHAPES = [
    ("```sql NAME\n", "", "```\n"),
    ("~~~SQL   NAME  connection = default \n", "", "~~~~~  \n"),
    ("`````lua NAME\n", "", "`````\n"),
    (" ```sql NAME\n", " ", "   ```\n"),
    ("- ```sql NAME\n", "  ", "  ```\n"),
    ("10. ```sql NAME\n", "    ", "    ```\n"),
    ("> ```sql NAME\n", "> ", "> ```\n"),
]
PROSE = ["# Title  \n", "One\ntwo é\n\n\nthree\t\n", "```\nno cell\n```\n", "a | b\n--|--\n1 | 2\n"]
LINES = ["SELECT 1", "  -- é  ", "\tx", "", "```", "~~~~", "``````sql other", "> 2", "- 3"]


def cell(name: str, text: str, kind: str = "sql", **options: str) -> Block:
    return {"kind": kind, "name": name, "text": text, "options": options}


def meaning(blocks: list[Block]) -> list[tuple[object, ...]]:
    return [(b["kind"], b["name"], b["options"], b["text"]) for b in blocks if b["kind"] != "prose"]


def random_pieces(dice: random.Random) -> list[bytes]:
    """What opens the file, then each block and the blank lines after it."""
    pieces = [dice.choice(["", "\ufeff"]) + dice.choice(["", "\n", " \n\n"])]
    for number in range(dice.randint(2, 4)):
        if dice.random() < 0.6:
            pieces += [dice.choice(PROSE), dice.choice(["\n", "\n \t\n"])]
        opening, indent, closing = dice.choice(CELL_SHAPES)
        body = "".join(f"{indent}{line}\n" for line in dice.sample(LINES[:4], dice.randint(0, 3)))
        pieces += [
            opening.replace("NAME", f"c{number}") + body + closing,
            dice.choice(["\n", "\n\n"]),
        ]
    endings = dice.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    pieces = [piece.replace("\n", dice.choice(endings)) for piece in pieces]
    if dice.random() < 0.3:
        pieces[-2:] = [pieces[-2].rstrip("\r\n"), ""]
    return [piece.encode() for piece in pieces]


class FileTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.space.write("flow.lua", "")
        self.file = self.space.folder / "n.md"
        self.server = self.enterContext(served(self.space))

    def read(self, content: bytes | None = None) -> Any:  # noqa: ANN401
        if content is not None:
            self.file.write_bytes(content)
        return self.server.ask("GET", "notebook", path="n.md")

    def save(self, read: Block, status: int = 200, **content: Any) -> Any:  # noqa: ANN401
        content = content or {"blocks": read["blocks"]}
        version = read["version"]
        return self.server.ask(
            "PUT", "notebook", status=status, path="n.md", version=version, **content
        )

    def test_an_edit_changes_only_its_own_block(self) -> None:
        for seed in range(150):
            dice = random.Random(seed)
            pieces = random_pieces(dice)
            with self.subTest(seed=seed, file=b"".join(pieces)):
                read = self.read(b"".join(pieces))
                blocks = read["blocks"]
                self.assertEqual(len(blocks), len(pieces) // 2)
                self.assertEqual(self.save(read)["version"], read["version"])

                index = dice.randrange(len(blocks))
                block = blocks[index]
                if block["kind"] == "prose":
                    block["text"] += "\n\nMore."
                elif dice.random() < 0.3:
                    block.update(name="renamed", options={"dashboard": "yes"})
                else:
                    block["text"] = "\n".join(dice.choices(LINES, k=dice.randint(0, 4)))
                self.save(read)
                before, after = b"".join(pieces[: 2 * index + 1]), b"".join(pieces[2 * index + 2 :])
                content = self.file.read_bytes()
                self.assertEqual(
                    (content[: len(before)], content[len(content) - len(after) :]), (before, after)
                )
                self.assertEqual(content.endswith(b"\n"), b"".join(pieces).endswith(b"\n"))
                read = self.read()
                self.assertEqual([b["text"] for b in read["blocks"]], [b["text"] for b in blocks])
                self.assertEqual(meaning(read["blocks"]), meaning(blocks))

                dice.shuffle(read["blocks"])
                read["blocks"][0] = cell("added", "SELECT 2")
                self.save(read)
                self.assertEqual(meaning(self.read()["blocks"]), meaning(read["blocks"]))

    def test_what_is_written(self) -> None:
        read = self.read(
            b"Top\r\n\r\n\r\n~~~sql  a   connection = x \r\nSELECT 1,\n 2\r\n~~~\r\n"
            b"```sql b\r\n```\r\nEnd"
        )
        self.file.chmod(0o664)
        top, a, _, end = read["blocks"]
        a.update(name="z", options={"connection": "y", "dashboard": "wide"}, text="SELECT 1,\n 3")
        saved = self.save(read, blocks=[top, a, cell("new", "```\nx"), end])
        self.assertEqual(
            self.file.read_bytes(),
            b"Top\r\n\r\n\r\n~~~sql  z   connection = y dashboard=wide \r\nSELECT 1,\n 3\r\n~~~\r\n"
            b"\r\n````sql new\r\n```\r\nx\r\n````\r\n\r\nEnd",
        )
        self.assertEqual([place["line"] for place in saved["places"]], [1, 4, 9, 14])
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o664)

        read = self.read(b"One\n\n```sql a\n```\n\n\nTwo\n\n```sql open\nSELECT 1")
        del read["blocks"][1]
        saved = self.save(read)
        self.assertEqual(self.file.read_bytes(), b"One\n\n\nTwo\n\n```sql open\nSELECT 1")
        blocks = [
            block | place for block, place in zip(read["blocks"], saved["places"], strict=True)
        ]
        self.save(saved, blocks=[*blocks, {"kind": "prose", "text": "\nThree\n"}])
        self.assertEqual(
            self.file.read_bytes(), b"One\n\n\nTwo\n\n```sql open\nSELECT 1\n```\n\nThree"
        )

    def test_refusals_leave_the_file_alone(self) -> None:
        content = b"Text\n\n```sql a\nSELECT 1\n```\n"
        read = self.read(content)
        prose, a = read["blocks"]
        for blocks, number, message in [
            ([prose | {"text": "```\nopen"}, a], 1, "swallow"),
            ([a, prose | {"text": "<!-- open"}], 2, "swallow"),
            ([prose | {"text": "```sql b\nSELECT 2\n```"}, a], 1, "read as a cell"),
            ([prose, a, cell("a", "")], 3, "duplicate name"),
            ([prose, a | {"name": "b\n```"}], 2, "name"),
            ([a | {"options": {"connection": "x\ny"}}], 1, "one word"),
            ([a | {"options": {"dashboard": "maybe"}}], 1, "dashboard="),
            ([a | {"kind": "python"}], 1, "read back"),
            ([prose | {"line": 3, "last_line": 99}], 1, "no such block"),
        ]:
            with self.subTest(message):
                error = self.save(read, 400, blocks=blocks)["error"]
                self.assertIn(message, error["message"])
                self.assertEqual((error["line"], self.file.read_bytes()), (number, content))

        self.file.write_bytes(content + b"\n")
        self.save(read, 409, blocks=[])
        self.server.ask("POST", "notebook/run", status=409, path="n.md", version=read["version"])
        self.assertEqual(self.file.read_bytes(), content + b"\n")
        now = self.server.ask("GET", "notebook/version", path="n.md")["version"]
        self.assertEqual(now, self.read()["version"])

    def test_a_broken_file_opens_as_text_even_if_the_flow_does_not_load(self) -> None:
        self.space.write("flow.lua", "no Lua")
        read = self.read(b"\xef\xbb\xbf```sql a\r\n```\r\n```sql a\r\n```")
        self.assertEqual((read["blocks"], read["fault"]["line"]), ([], 3))
        self.save(read, text=read["text"].replace("a", "b", 1))
        self.assertEqual(self.file.read_bytes(), b"\xef\xbb\xbf```sql b\r\n```\r\n```sql a\r\n```")

    def test_prose_is_inert(self) -> None:
        text = "*a* <b onclick=x>b</b> [c](javascript:d) ![e](https://example.com/f.png)"
        html = '<p><em>a</em> &lt;b onclick=x&gt;b&lt;/b&gt; c <a href="https://example.com/f.png">e</a></p>\n'
        self.assertEqual(self.read(text.encode())["blocks"][0]["html"], html)
        self.assertEqual(self.server.ask("POST", "notebook/prose", text=text)["html"], html)

    def test_no_path_leaves_the_folder(self) -> None:
        outside = self.space.folder.parent / "outside"
        outside.mkdir()
        (outside / "o.md").write_text(REPORT)
        (self.space.folder / "link.md").symlink_to(outside / "o.md")
        (self.space.folder / "linked").symlink_to(outside)
        hidden = [".git/h.md", "a/.roux/h.md", "node_modules/h.md"]
        for path in hidden:
            (self.space.folder / path).parent.mkdir(parents=True)
            self.space.write(path, REPORT)
        ways_out = ["../outside/o.md", "a/../../outside/o.md", str(outside / "o.md"), "link.md"]
        for path in [*hidden, *ways_out, "linked/o.md", "linked/new.md", "flow.lua", ""]:
            with self.subTest(path):
                for route in ("notebook", "notebook/version", "notebook/columns", "dashboard"):
                    self.server.ask("GET", route, status=403, path=path)
                for route in ("notebooks", "notebook/run"):
                    self.server.ask("POST", route, status=403, path=path)
                self.server.ask("PUT", "notebook", status=403, path=path, version="", text="")
        self.assertEqual([file.name for file in outside.iterdir()], ["o.md"])

        self.server.ask("POST", "notebooks", path="a/b c/é.md", title="Sales")
        self.server.ask("POST", "notebooks", status=409, path="a/b c/é.md", title="Other")
        listed = self.server.ask("GET", "notebooks")["notebooks"]
        self.assertEqual([(n["path"], n["title"]) for n in listed], [("a/b c/é.md", "Sales")])

        for number in range(1000):
            self.space.write(f"{number}.md", "")
        listing = self.server.ask("GET", "notebooks")
        self.assertEqual((len(listing["notebooks"]), listing["has_more"]), (1000, True))


class CellTest(ProductTest):
    server: Served

    def setUp(self) -> None:
        self.space.write("staff.csv", STAFF)
        self.space.write("n.md", REPORT)
        user, login = f"analyst_{uuid.uuid4().hex[:8]}", ""
        if self.space.database == "postgres":
            self.space.query(f"CREATE USER {user} PASSWORD 'pw'")
            self.addCleanup(self.space.query, f"DROP OWNED BY {user} CASCADE; DROP USER {user}")
            url = urlsplit(self.space.url)
            url = url._replace(netloc=f"{user}:pw@{url.netloc.rpartition('@')[2]}")
            login = f'logins = {{ default = "{url.geturl()}" }}'
        self.flow = FLOW % {"login": login}
        self.space.write("flow.lua", self.flow)
        self.build()
        if login:
            self.space.query(f"GRANT SELECT (name, team) ON staff TO {user}")
        self.server = self.enterContext(served(self.space))

    def run_cells(self, token: str = OWNER_TOKEN, **params: Any) -> dict[str, Any]:  # noqa: ANN401
        runs = self.server.ask("POST", "notebook/run", token=token, path="n.md", **params)
        return {run["name"]: run for run in runs["cells"]}

    def snapshot(self, name: str, token: str = OWNER_TOKEN) -> Any:  # noqa: ANN401
        return self.server.ask("GET", "notebook/snapshot", token=token, path="n.md", cell=name)

    def test_the_owner_runs_cells(self) -> None:
        self.assertEqual(self.snapshot("pay")["state"], "not run")
        chart = self.run_cells(cells=["pay_chart"])["pay_chart"]["result"]["chart"]
        self.assertEqual(chart["data"]["values"][0], {"name": "Bob", "wage": 3902})
        self.assertIn("3902", self.roux("notebook", "show", "n.md", "pay").stdout)
        columns = self.server.ask("GET", "notebook/columns", path="n.md")["cells"]
        self.assertEqual([(c["name"], c["columns"]) for c in columns], [("pay", ["name", "wage"])])

        self.space.write("n.md", REPORT.replace(" dashboard=wide", ""))
        self.assertFalse(self.snapshot("pay")["result"]["is_outdated"])
        self.space.write("n.md", REPORT.replace("wage FROM", "\nwaje FROM"))
        self.assertTrue(self.snapshot("pay")["result"]["is_outdated"])
        runs = self.run_cells()
        failures = {
            n: (r["failure"]["cell"], r["failure"]["line"])
            for n, r in runs.items()
            if "failure" in r
        }
        self.assertEqual(failures, {"pay": ("pay", 2), "pay_chart": ("pay", 2)})
        self.assertEqual(self.snapshot("count")["result"]["value"], 2)

        many = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 1500)"
        self.space.write(
            "n.md",
            f"```sql a\n{many} SELECT n FROM c\n```\n```sql b\nSELECT n, '=1' AS f FROM a\n```\n",
        )
        table = self.run_cells(cells=["b"])["b"]["result"]["table"]
        self.assertEqual((len(table["rows"]), table["has_more"]), (1000, True))
        lines = self.server.call("POST", "notebook/csv", path="n.md", cell="b").body.splitlines()
        self.assertEqual((len(lines), lines[:2]), (1501, [b"n,f", b"1,'=1"]))
        sql = self.server.ask("GET", "notebook/sql", path="n.md", cell="b")["sql"]
        self.assertEqual(sql + "\n", self.roux("notebook", "sql", "n.md", "b").stdout)

    def test_a_role_edits_with_its_own_rights(self) -> None:
        author = self.server.add_user("al", "author")
        runs = self.run_cells(author)
        self.assertEqual(runs["teams"]["result"]["table"]["rows"], [["north", 1], ["south", 2]])
        self.assertEqual(
            [n for n, run in runs.items() if "failure" in run], ["pay", "pay_chart", "unchosen"]
        )
        self.assertEqual(self.snapshot("teams")["state"], "not run")

        self.run_cells()
        self.assertEqual(self.snapshot("teams", author)["state"], "saved")
        self.assertEqual(
            self.snapshot("pay", author), {"name": "pay", "state": "no access", "is_wide": True}
        )
        columns = self.server.ask("GET", "notebook/columns", token=author, path="n.md")["cells"]
        self.assertEqual([c["name"] for c in columns], ["teams"])
        self.assertIn(
            "COUNT",
            self.server.ask("GET", "notebook/sql", token=author, path="n.md", cell="teams")["sql"],
        )
        for name in ("pay", "pay_chart"):
            reply = self.server.call("POST", "notebook/csv", token=author, path="n.md", cell=name)
            self.assertIn(reply.status, (400, 403))
            self.assertNotIn(b"3902", reply.body)

        def save(token: str, status: int, text: str) -> None:
            version = self.server.ask("GET", "notebook/version", token=token, path="n.md")[
                "version"
            ]
            self.server.ask(
                "PUT",
                "notebook",
                token=token,
                status=status,
                path="n.md",
                version=version,
                text=text,
            )
            self.assertEqual((self.space.folder / "n.md").read_text() == text + "\n", status == 200)

        save(author, 200, REPORT + "One")
        (self.space.folder / "alias.md").symlink_to("n.md")
        self.space.write(
            "flow.lua",
            self.flow + 'recipe.notebook "r" { notebook = "alias.md", outputs = { "pay" } }',
        )
        engineer = self.server.add_user("en", "engineer")
        save(author, 403, REPORT + "Two")
        save(engineer, 200, REPORT + "Three")
        save(engineer, 400, "No cell for the recipe's output")

    def test_a_dashboard_shows_what_the_role_could_run(self) -> None:
        analyst = self.server.add_user("an", "analyst")
        self.space.write("plain.md", "```sql a\nSELECT 1\n```\n")
        self.space.write("broken.md", "```sql private dashboard=yes\n```\n" * 2)
        listed = self.server.ask("GET", "dashboards", token=analyst)["notebooks"]
        self.assertEqual(listed, [{"path": "n.md", "title": "Staff", "n_tiles": 4}])
        refusals = [
            self.server.ask("GET", "dashboard", status=404, token=analyst, path=path)
            for path in ("plain.md", "broken.md", "absent.md")
        ]
        self.assertEqual(refusals, refusals[:1] * 3)
        self.server.ask("GET", "notebook", status=403, token=analyst, path="n.md")

        def states(token: str) -> list[str]:
            return [
                c["state"]
                for c in self.server.ask("GET", "dashboard", token=token, path="n.md")["cells"]
            ]

        self.assertEqual(states(analyst), ["not run"] * 4)
        self.run_cells()
        self.space.query("DELETE FROM staff")
        self.assertEqual(states(OWNER_TOKEN), ["saved"] * 4)
        self.assertEqual(states(analyst), ["saved", "no access", "no access", "saved"])
        reply = self.server.call("GET", "dashboard", token=analyst, path="n.md")
        self.assertEqual(
            reply.json["cells"][0]["result"]["table"]["rows"], [["north", 1], ["south", 2]]
        )
        self.assertNotRegex(reply.body.decode(), "wage|3902|SELECT|mark|private|unchosen")
