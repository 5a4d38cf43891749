// The buttons and forms that change DAGs and runs.
import { html } from "./vendor/preact-htm.js";
import { post } from "./api.js";
import { Check, Field, FormButton } from "./dialog.js";
import { count, moment } from "./format.js";
import { address, currentRoute } from "./route.js";

const NAMED = 30;

const some = (words) => html`
  <ul class="chips">
    ${words.slice(0, NAMED).map((each) => html`<li>${each}</li>`)}
    ${words.length > NAMED && html`<li>and ${words.length - NAMED} more</li>`}
  </ul>`;

const Conf = ({ dag }) =>
  html`<${Field} label="Conf" hint="a JSON object; it overrides the params" tag="textarea" name="conf" rows="5"
    placeholder=${dag.params ?? "{}"} />`;

export function Trigger({ dag, kind }) {
  async function submit(values) {
    const run = await post("trigger", { dag: dag.name, ...values });
    location.hash = address({ dag: dag.name, run: run.name, view: currentRoute().view });
  }
  return html`
    <${FormButton} label="Trigger" name="Trigger ${dag.id}" kind=${kind} title="Trigger ${dag.id}" submit=${submit}>
      <${Field} label="Logical date" hint="in ${dag.timezone}; leave it empty for now" name="date"
        placeholder="2027-01-31T06:00" />
      <${Conf} dag=${dag} />
    <//>`;
}

export function Backfill({ dag }) {
  const submit = (values, dryRun) =>
    post("backfill", { dag: dag.name, ...values, limit: +values.limit || null, dryRun });
  async function preview(values) {
    if (!values.first || !values.last) return null;
    const steps = await submit({ ...values, conf: "" }, true);
    const made = steps.filter((step) => step.do !== "skip");
    const left = steps.length - made.length;
    return html`<p>This makes ${count(made.length, "run")}
      ${left > 0 && `, and leaves ${count(left, "date")} with a run already`}.</p>
      ${some(made.map((step) => moment(step.logicalDate)))}`;
  }
  return html`
    <${FormButton} label="Backfill" title="Backfill ${dag.id}" submit=${submit} preview=${preview}>
      <div class="pair">
        <${Field} label="From" hint=${dag.timezone} type="date" name="first" required />
        <${Field} label="To" hint="inclusive" type="date" name="last" required />
        <${Field} label="Dates that have run" tag="select" name="rerun">
          <option value="none">Leave them</option>
          <option value="failed">Run the failed ones again</option>
          <option value="all">Run them all again</option>
        <//>
        <${Field} label="Runs at once" hint="optional" type="number" min="1" name="limit" />
      </div>
      <${Conf} dag=${dag} />
    <//>`;
}

/** A clear or a mark. `action` makes it from the form's values. */
function Act({ run, action, ...form }) {
  const send = (values, dryRun) => post("act", { run: run.name, action: action(values), dryRun });
  async function preview(values) {
    const { tasks } = await send(values, true);
    return html`<p>This changes ${count(tasks.length, "task")}.</p>${some(tasks)}`;
  }
  async function submit(values) {
    const { done } = await send(values);
    if (!done) throw new Error("That is recorded, but the controller has not carried it out yet. Is it running?");
  }
  return html`<${FormButton} ...${form} submit=${submit} preview=${preview} />`;
}

/** One task, or with none the whole run. */
export function Clear({ run, task }) {
  const action = ({ downstream, failed, latest }) => ({
    do: "clear",
    tasks: task ? [task] : [],
    downstream: !!downstream,
    onlyFailed: !!failed,
    latest: !!latest,
  });
  return html`
    <${Act} run=${run} action=${action} label=${task ? "Clear" : "Clear run"} title="Run ${task ?? run.name} again">
      ${task && html`<${Check} name="downstream" label="With every task after it" defaultChecked />`}
      <${Check} name="failed" label="Only the failed ones" defaultChecked=${!task && run.state === "failed"} />
      <${Check} name="latest" label="On the DAG's latest code, not the run's own" />
    <//>`;
}

export function Mark({ run, task, state }) {
  const action = ({ downstream }) => ({ do: state, tasks: [task], downstream: !!downstream });
  return html`
    <${Act} run=${run} action=${action} label="Mark ${state}" title="Mark ${task} as ${state}"
      danger=${state === "failed"}>
      <${Check} name="downstream" label="With every task after it" />
    <//>`;
}

export const Cancel = ({ run }) => html`
  <${FormButton} label="Cancel run" title="Cancel ${run.name}" danger submit=${() => post("cancel", { run: run.name })}>
    <p>Tasks under way are stopped and fail, and the others are skipped. Teardown tasks still run.</p>
  <//>`;
