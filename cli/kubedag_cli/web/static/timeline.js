// Where a run's time went: waiting, starting pods, and work.
import { html } from "./vendor/preact-htm.js";
import { useData } from "./api.js";
import { duration, FINISHED, secondsBetween, ticks } from "./format.js";
import { Empty, Loaded, matches, useFirst } from "./parts.js";
import { taskLink } from "./route.js";

const PHASES = { waiting: "Waiting", starting: "Pod start", work: "Work" };

function phasesOf({ ready, created, started, ended, pod, state }) {
  const own = pod
    ? [["starting", created, started ?? ended], started && ["work", started, ended]]
    : [["waiting", created, ended]];
  return [["waiting", ready, created], ...own.filter(Boolean)].map(([phase, from, to]) => ({
    phase,
    from,
    state,
    seconds: secondsBetween(from, to),
  }));
}

const total = (phases, phase) => phases.reduce((sum, each) => sum + (each.phase === phase ? each.seconds : 0), 0);

function Chart({ route, run, data }) {
  const rows = data.map((row) => ({ ...row, phases: row.attempts.flatMap(phasesOf) }));
  const [shown, more] = useFirst(rows.filter((row) => matches(route.q, row.task)));
  if (!rows.length)
    return html`<${Empty}>No task of this run has had an attempt. Empty and skipped tasks take no time.<//>`;
  const all = rows.flatMap((row) => row.phases);
  const origin = all.reduce((first, each) => Math.min(first, Date.parse(each.from)), Infinity);
  const marks = ticks(all.reduce((last, each) => Math.max(last, secondsBetween(origin, each.from) + each.seconds), 0));
  const share = (seconds) => `${(100 * seconds) / marks.at(-1)}%`;
  const summary = (phases) =>
    Object.entries(PHASES)
      .map(([phase, name]) => `${name} ${duration(total(phases, phase))}`)
      .join(", ");
  return html`
    <div class="scroll timeline" style=${{ "--step": share(marks[1]) }}>
      <p class="legend">
        ${Object.entries(PHASES).map(
          ([phase, name]) =>
            html`<span><i class="${phase} success" />${name} <b>${duration(total(all, phase))}</b></span>`,
        )}
      </p>
      <div class="lane axis">
        <span />
        <div>${marks.map((mark) => html`<small style=${{ left: share(mark) }}>${duration(mark)}</small>`)}</div>
      </div>
      ${shown.map(
        (row) => html`
        <a key=${row.task} class="lane" href=${taskLink(run, row.task)} aria-current=${route.task === row.task}
          aria-label="${row.task}: ${summary(row.phases)}">
          <span class="clipped"><i class="mark ${row.state}" /> ${row.task}</span>
          <div>
            ${row.phases.map(
              ({ phase, from, seconds, state }) => html`
              <i class="${phase} ${state}" title="${PHASES[phase]} ${duration(seconds)}"
                style=${{ left: share(secondsBetween(origin, from)), width: share(seconds) }} />`,
            )}
          </div>
          <small>${duration(total(row.phases, "work"))}</small>
        </a>`,
      )}
      ${more}
    </div>`;
}

export function Timeline({ route, run }) {
  const over = FINISHED.has(run?.state);
  const answer = useData("timeline", run?.started ? { run: run.name } : null, {
    seconds: over ? 0 : 1,
    version: over && run.ended,
  });
  if (!run?.started) return html`<${Empty}>A timeline needs a run that has started.<//>`;
  return html`<${Loaded} answer=${answer}>${(data) => html`<${Chart} route=${route} run=${run} data=${data} />`}<//>`;
}
