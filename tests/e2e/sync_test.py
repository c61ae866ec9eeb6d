"""sync between every two kinds of connection."""

import json

from harness.e2e import ProductTest
from harness.servers import ALL_DATABASES
from harness.workspace import workspace

TYPES = {
    "k": "integer",
    "flag": "boolean",
    "ratio": "double",
    "price": "decimal(15,2)",
    "Note": "text",
    "day": "date",
    "seen": "timestamp",
    "sent": "timestamptz",
    "bytes": "blob",
}
ROWS = (
    "k,flag,ratio,price,Note,day,seen,sent,bytes\n"
    '-9223372036854775808,true,0.30000000000000004,-9999999999999.99,"a\\b ""🦊"", \n",0001-01-01,'
    "9999-12-31 23:59:59.999999,1969-12-31 23:59:59.000001+00:00,\\x00ff\n"
    '0,false,1e-300,0.10,"",2024-02-29,2024-02-29 00:00:00,2040-01-01 00:00:00+00:00,\\x\n'
    "9223372036854775807,,,,,,,,\n"
)
# Trino's slow tables make one round trip, in its own tests.
PLACES = [database for database in ALL_DATABASES if database not in {"trino"}]


class SyncTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.flow = ""
        for name in PLACES:
            place = self.enterContext(workspace(self.context, name))
            url = place.url.replace("warehouse.db", f"{place.folder}/warehouse.db")
            self.flow += f'connection "{name}" {{ url = "{url}" }}\n'

    def add_file(self, text: str, types: dict[str, str]) -> None:
        self.space.write("rows.csv", text)
        declared = ", ".join(f'{name} = "{kind}"' for name, kind in types.items())
        self.flow += f'dataset "rows" {{ file = "rows.csv", types = {{ {declared} }} }}\n'

    def add_sync(self, name: str, source: str, place: str) -> None:
        self.flow += f'recipe.sync "{name}" {{ input = "{source}", connection = "{place}" }}\n'
        self.space.write("flow.lua", self.flow)

    def test_types_and_values_are_kept(self) -> None:
        self.add_file(ROWS, TYPES)
        copies = []
        for source in PLACES:
            self.add_sync(f"in_{source}", "rows", source)
            for target in PLACES:
                copies.append(f"from_{source}_to_{target}")
                self.add_sync(copies[-1], f"in_{source}", target)
        self.build()
        for name in copies:
            with self.subTest(name):
                self.assertEqual(
                    self.roux("sql", "--format=csv", f"SELECT * FROM {name} ORDER BY k").stdout,
                    ROWS,
                )
                fields = json.loads(self.roux("schema", name, "--json").stdout)
                self.assertEqual({field["name"]: field["type"] for field in fields}, TYPES)

    def test_what_the_target_cannot_hold_is_refused_by_column(self) -> None:
        self.add_file("k,vast,odd\n1,1.5,Infinity\n", {"vast": "decimal(70,2)", "odd": "double"})
        self.add_sync("kept", "rows", "postgres")
        self.flow += (
            'recipe.sql "doubles" { query = "SELECT k, odd FROM kept", connection = "mariadb" }\n'
        )
        for target in ("sqlite", "odbc_sqlite", "mariadb"):
            self.add_sync(f"to_{target}", "kept", target)
        errors = {name: recipe["error"] for name, recipe in self.build(status=1).items()}
        self.assertIsNone(errors.pop("kept"))
        self.assertIn('column "odd", row 1: MariaDB has no infinity', errors.pop("doubles"))
        for error in errors.values():
            self.assertIn('column "vast" is decimal(70,2)', error)
