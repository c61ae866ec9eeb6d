SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._roux_ledger (
    name text NOT NULL COLLATE pg_catalog."C",
    format integer NOT NULL,
    build_id text,
    record text
);
CREATE TABLE public.by_shop (
    n_north bigint,
    n_other bigint
);
CREATE TABLE public.daily (
    day date,
    n bigint
);
CREATE TABLE public.deliveries (
    item text,
    units bigint,
    source text
);
CREATE TABLE public.orders (
    id bigint,
    shop text,
    day date,
    amount numeric(10,2),
    changed timestamp without time zone
);
CREATE VIEW public.large AS
 SELECT orders.id,
    orders.amount
   FROM public.orders
  WHERE (orders.amount > (10)::numeric);
CREATE TABLE public.versions (
    id bigint,
    shop text,
    day date,
    amount numeric(10,2),
    changed timestamp without time zone,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
COPY public._roux_ledger (name, format, build_id, record) FROM stdin;
orders	1	01d6c6bb-5677-4592-87f0-641a434be3f6	{"recipe":"orders","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"sync","option checks":"9d011a5fb8bb8225a353818e9c4ac1d6","option cursor":"890b99bed26339b16a6079fb239cb0fc","option input":"748867465e561b89ceb0fc6daec2d047","option key":"734b1a02788bc647e58e4e744b8eeb21","option write":"48e77ce513e19eca2e36d4d73ef2abe4"},"declared_with":{},"read":{},"inputs":{"input orders_file":"ac773e691e7e95d938230cf91685f7ff"}},"types":[{"name":"id","type":"integer"},{"name":"shop","type":"text"},{"name":"day","type":"date"},{"name":"amount","type":"decimal(10,2)"},{"name":"changed","type":"timestamp"}],"rows":4,"volumes":[3,4],"increment":{"cursor":"changed","indexes":"15df88194657c4336c5a2d87fbdc153c","write":"merge","lineage":"cd1aa974-0594-4784-89bf-2237e5bba7c8","changes":{"day by day in UTC":{"floor":0,"periods":{"20466":2,"20465":2}}},"serial":2,"key":["id"],"watermark":"2026-01-14 16:00:00","passed":{"85cdd98e448322ec827a6a53889e6c4e":true}}}
deliveries	1	f8f42997-9a3d-4e83-9df7-03c698cfd1d0	{"recipe":"deliveries","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"sync","option input":"2b7af61cef2b26830a88a5fe1fc35eb6","option write":"17ef289b6a5379ac9b89da44f7681227"},"declared_with":{},"read":{},"inputs":{"input drops":"673b29335ee94a4da28cde5b62cb2d4a"}},"types":[{"name":"item","type":"text"},{"name":"units","type":"integer"},{"name":"source","type":"text"}],"rows":2,"increment":{"folder":"drops","file_column":"source","files":{"1.csv":"dbfccdb3411884d118aaa79f49162580","2.csv":"8e84bd2cc0c9546e1e105e976d68b2f2"},"cursor":null,"indexes":"f6e2cee14ba218dceb0dcdae15d79f8b","write":"append","lineage":"a150961c-026e-4b14-86d0-8657e82cc296","changes":{},"serial":2,"passed":{}}}
versions	1	6e573bf0-8e8c-4639-ab64-e29447dbc4fd	{"recipe":"versions","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"sync","option cursor":"890b99bed26339b16a6079fb239cb0fc","option input":"748867465e561b89ceb0fc6daec2d047","option key":"734b1a02788bc647e58e4e744b8eeb21","option write":"eca9c2c0a987b4140db1bc553c58e682"},"declared_with":{},"read":{},"inputs":{"input orders_file":"ac773e691e7e95d938230cf91685f7ff"}},"types":[{"name":"id","type":"integer"},{"name":"shop","type":"text"},{"name":"day","type":"date"},{"name":"amount","type":"decimal(10,2)"},{"name":"changed","type":"timestamp"},{"name":"valid_from","type":"timestamp"},{"name":"valid_to","type":"timestamp"}],"rows":5,"increment":{"cursor":"changed","indexes":"15df88194657c4336c5a2d87fbdc153c","write":"history","lineage":"e9a514ee-75d2-4190-a1ef-72be8c2260ad","changes":{},"serial":2,"key":["id"],"watermark":"2026-01-14 16:00:00","passed":{}}}
large	1	e83c9f63-0ac4-428f-aa91-7aa107f30971	{"recipe":"large","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"sql","option query":"202b6d7bd6761052eed51d11ad30ba56","option write":"d68ee1dae6c37d1d8771e4adb838eadb"},"declared_with":{},"read":{},"inputs":{"input orders":"0c1fac1e9661fa72704e98d571421ecc"}},"types":[{"name":"id","type":"integer"},{"name":"amount","type":"decimal(10,2)"}]}
by_shop	1	30118b89-f34f-4079-8de2-10d2c7a60349	{"recipe":"by_shop","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"pivot","option cells":"4a876e93e2673e1b088f331fe3c4280c","option input":"89fe5f8cd377f1a5a4e1015446ac8995","option on":"8bfaee9e94341651023c8d4a37c71d04","option other":"f41296b9e2d38ac855a9a1372b7155c1","option pin":"f41296b9e2d38ac855a9a1372b7155c1","option top":"df3ce784d856334d65cd25028f98f158"},"declared_with":{},"read":{},"inputs":{"input orders":"0c1fac1e9661fa72704e98d571421ecc"}},"types":[{"name":"n_north","type":"integer"},{"name":"n_other","type":"integer"}],"rows":1,"memo":"{\\"on\\":\\"shop\\",\\"values\\":[\\"north\\"]}"}
daily	1	7386297b-6c80-4466-b85d-12ab37db989b	{"recipe":"daily","built_at":"2026-01-15T12:00:00Z","fingerprint":{"declared":{"the recipe's type":"sql","option partition":"1f19e6ecdcb3c6da83f94ce1f0c395f8","option query":"0b6f62266ccb3f7a93674eb7ddedadea"},"declared_with":{},"read":{},"inputs":{}},"types":[{"name":"day","type":"date"},{"name":"n","type":"integer"}],"rows":3,"increment":{"layout":["day","day in UTC"],"cursor":null,"indexes":"c8f2d0c3943e8d43b049b018aa94c3a9","write":"partition","lineage":"9e767e63-6c5e-4422-bd3e-ebfbc5585496","changes":{},"serial":8,"since":1768089600000000,"fresh":[[20464,20467]],"follows":{"orders":{"position":{"lineage":"cd1aa974-0594-4784-89bf-2237e5bba7c8","serial":2}}},"backfill":null,"passed":{}}}
\.
COPY public.by_shop (n_north, n_other) FROM stdin;
2	2
\.
COPY public.daily (day, n) FROM stdin;
2026-01-11	1
2026-01-12	2
2026-01-13	1
\.
COPY public.deliveries (item, units, source) FROM stdin;
flour	3	1.csv
butter	2	2.csv
\.
COPY public.orders (id, shop, day, amount, changed) FROM stdin;
1	north	2026-01-11	12.50	2026-01-11 09:00:00
3	south	2026-01-12	30.00	2026-01-12 10:00:00
2	north	2026-01-12	6.25	2026-01-14 16:00:00
4	west	2026-01-13	8.00	2026-01-14 15:00:00
\.
COPY public.versions (id, shop, day, amount, changed, valid_from, valid_to) FROM stdin;
1	north	2026-01-11	12.50	2026-01-11 09:00:00	2026-01-11 09:00:00	\N
3	south	2026-01-12	30.00	2026-01-12 10:00:00	2026-01-12 10:00:00	\N
2	north	2026-01-12	4.25	2026-01-12 09:00:00	2026-01-12 09:00:00	2026-01-14 16:00:00
2	north	2026-01-12	6.25	2026-01-14 16:00:00	2026-01-14 16:00:00	\N
4	west	2026-01-13	8.00	2026-01-14 15:00:00	2026-01-14 15:00:00	\N
\.
ALTER TABLE ONLY public._roux_ledger
    ADD CONSTRAINT _roux_ledger_pkey PRIMARY KEY (name);
CREATE INDEX _roux_index_c320353383670e71_029a72ccd9079240 ON public.daily USING btree (day);
CREATE INDEX _roux_index_ce408250c32105c7_c18e6929382e8082 ON public.versions USING btree (id);
CREATE INDEX _roux_index_ce408250c32105c7_fc0fdc2c166c7dd7 ON public.orders USING btree (id);
