import { useGet } from "../hooks";
import { useTitle } from "../router";
import { Age, Await, Empty } from "../ui";
import { Alerts } from "./Alerts";
import { Status } from "./parts";

const POLL_MS = 10_000;

interface Schedule {
  name: string;
  description: string | null;
  cron: string | null;
  zone: string | null;
  on_change: string[];
  after: string[];
  build: string[];
  tags: string[];
  downstream: boolean;
  firings: string[];
  last_run: { run: number; status: string } | null;
}

const inLocalTime = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

function Card({ schedule }: { schedule: Schedule }) {
  const { name, description, cron, zone, firings, last_run } = schedule;
  const chosen = [...schedule.build, ...schedule.tags.map((tag) => `tag ${tag}`)].join(", ");
  return (
    <article class="card schedule">
      <h2>{name}</h2>
      {description && <p class="muted">{description}</p>}
      <dl class="facts">
        <dt>When</dt>
        <dd>
          {cron && <div><code>{cron}</code> <span class="muted">{zone}</span></div>}
          {schedule.on_change.map((source) => <div key={source}>{source} changes</div>)}
          {schedule.after.map((leader) => <div key={leader}>after {leader}</div>)}
        </dd>
        <dt>Builds</dt>
        <dd>{chosen ? `${chosen}${schedule.downstream ? " and downstream" : ""}` : "everything"}</dd>
        <dt>Last run</dt>
        <dd>{last_run ? <><a href={`/runs/${last_run.run}`}>Run {last_run.run}</a> <Status status={last_run.status} /></> : "none yet"}</dd>
        {firings[0] && (
          <>
            <dt>Next</dt>
            <dd>
              <strong><Age time={firings[0]} /></strong>
              {firings.map((firing) => <div key={firing} class="muted">{inLocalTime.format(new Date(firing))}</div>)}
            </dd>
          </>
        )}
      </dl>
    </article>
  );
}

export function SchedulesScreen() {
  useTitle("Schedules");
  const loaded = useGet<{ schedules: Schedule[] }>("schedules", undefined, POLL_MS);
  return (
    <div class="page runs">
      <h1>Schedules</h1>
      <Await loaded={loaded}>
        {({ schedules }) => schedules.length
          ? <div class="schedules">{schedules.map((schedule) => <Card key={schedule.name} schedule={schedule} />)}</div>
          : <Empty title="No schedules">Add one to flow.lua, such as<br /><code>{'schedule "nightly" { cron = "30 2 * * *" }'}</code></Empty>}
      </Await>
      <Alerts />
    </div>
  );
}
