// One DAG: its heading, the chosen run, one view of it, and the chosen task.
import { html, useMemo, useState } from "./vendor/preact-htm.js";
import { Backfill, Cancel, Clear, Trigger } from "./actions.js";
import { useData } from "./api.js";
import { Code } from "./code.js";
import { NextRun, Tags } from "./dag-list.js";
import { count, duration, FINISHED, moment, runSeconds } from "./format.js";
import { Graph } from "./graph.js";
import { Grid } from "./grid.js";
import { Loaded, PauseSwitch, Problem, Search, State, Tabs } from "./parts.js";
import { TaskPanel } from "./task-panel.js";
import { Timeline } from "./timeline.js";
import { RunBar, Trends } from "./trends.js";

const VIEWS = new Map([
  ["graph", Graph],
  ["grid", Grid],
  ["timeline", Timeline],
  ["trends", Trends],
  ["code", Code],
]);
const VIEW_NAMES = { graph: "Graph", grid: "Grid", timeline: "Timeline", trends: "Trends", code: "Code" };
const GRAPH_FIRST = 200; // more tasks than this read better as a list

const BackfillProgress = ({ done, total }) => html`
  <label class="facts">Backfill: ${done} of ${count(total, "run")} <progress value=${done} max=${total} /></label>`;

function Heading({ dag }) {
  const [error, setError] = useState();
  return html`
    <div class="bar">
      <${PauseSwitch} dag=${dag} onError=${setError} />
      <div class="spring">
        <h1>${dag.id} <${Tags} dag=${dag} /></h1>
        <p class="facts">
          ${dag.description && html`<span>${dag.description}</span>`}
          <span>${dag.schedule ? html`<code>${dag.schedule}</code> ${dag.timezone}` : "Manual runs only"}</span>
          ${dag.nextRun && html`<span>Next run: <${NextRun} dag=${dag} /></span>`}
        </p>
      </div>
      ${dag.backfills.map((each) => html`<${BackfillProgress} ...${each} />`)}
      ${dag.schedule && html`<${Backfill} dag=${dag} />`}
      <${Trigger} dag=${dag} kind="primary" />
    </div>
    <${Problem} text=${error ?? dag.problem} />
    ${dag.doc && html`<details class="doc"><summary>Notes</summary><pre>${dag.doc}</pre></details>`}`;
}

function RunCard({ dag, run }) {
  const longest = Math.max(...dag.runs.map(runSeconds));
  // The keys close an open dialog if a newer run takes this one's place, so that it cannot act on the wrong run.
  return html`
    <section class="card run" aria-label="Run">
      <div class="spring">
        <h2><${State} state=${run.state} /> ${run.logicalDate ? `${moment(run.logicalDate)} UTC` : run.name}</h2>
        <p class="facts">
          <span>${run.name}</span><span>${run.type.replace("_", " ")}</span>
          ${run.started && html`<span>${run.progress} tasks</span><span>${duration(runSeconds(run))}</span>`}
          ${run.conf && html`<code class="clipped" title=${run.conf}>${run.conf}</code>`}
          ${dag.queued > 0 && html`<span>${count(dag.queued, "run")} queued</span>`}
        </p>
        ${run.message && html`<p class="why ${run.state}">${run.message}</p>`}
      </div>
      <nav class="strip" aria-label="Runs">
        ${dag.runs.map(
          (each) => html`<${RunBar} run=${each} share=${runSeconds(each) / longest} current=${each === run} />`,
        )}
      </nav>
      ${run.started && html`<${Clear} key="clear ${run.name}" run=${run} />`}
      ${!FINISHED.has(run.state) && html`<${Cancel} key="cancel ${run.name}" run=${run} />`}
    </section>`;
}

function Page({ route, dag, stale }) {
  const newest = dag.runs.reduce((a, b) => ((b.started ?? "") >= (a.started ?? "") ? b : a), dag.runs[0]);
  const run = route.run ? dag.runs.find((each) => each.name === route.run) : newest;
  const pinned = { dag: dag.name, revision: run?.revision, version: run?.revision ?? dag.generation };
  const shape = useData("graph", { dag: dag.name, revision: pinned.revision }, { seconds: 0, version: pinned.version });
  const runs = useMemo(() => new Map(dag.runs.map((each) => [each, new Map(Object.entries(each.tasks))])), [dag]);
  const view = VIEWS.has(route.view) ? route.view : dag.tasks > GRAPH_FIRST ? "grid" : "graph";
  const shared = { route, dag, run, runs, pinned, states: runs.get(run) ?? new Map() };
  return html`
    <${Heading} dag=${dag} />
    ${run && html`<${RunCard} dag=${dag} run=${run} />`}
    <${Problem} text=${route.run && !run && !stale && `This DAG has no run ${route.run}. It may have been pruned.`} />
    <div class="split">
      <section class="card view" aria-label=${VIEW_NAMES[view]}>
        <div class="bar">
          <${Tabs} name="view" label="Views" choices=${VIEW_NAMES} current=${view} />
          <span class="spring" />
          ${!["code", "trends"].includes(view) && html`<${Search} label="Find a task" value=${route.q} />`}
        </div>
        <${Loaded} answer=${shape}>${(tasks) => html`<${VIEWS.get(view)} ...${shared} tasks=${tasks} />`}<//>
      </section>
      ${route.task && html`<${TaskPanel} key="${run?.name}/${route.task}" ...${shared} tasks=${shape.data ?? []} />`}
    </div>`;
}

export function DagPage({ route }) {
  const seconds = (dag) => (dag.runs.every((run) => FINISHED.has(run.state)) ? 3 : 1);
  const answer = useData("dag", { dag: route.dag, run: route.run }, { seconds, keep: true });
  return html`<main class="page full">
    <${Loaded} answer=${answer}>
      ${(dag) => html`<${Page} route=${route} dag=${dag} stale=${answer.stale} />`}
    <//>
  </main>`;
}
