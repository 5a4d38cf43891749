// The code that a run is pinned to.
import { html } from "./vendor/preact-htm.js";
import { useData } from "./api.js";
import { Loaded } from "./parts.js";
import { link } from "./route.js";

function Listing({ files, file, tokens, pinned }) {
  const lines = tokens
    .map(([, text]) => text)
    .join("")
    .trimEnd()
    .split("\n");
  return html`
    <div class="bar">
      <nav class="segments" aria-label="Files">
        ${files.map((each) => html`<a href=${link({ file: each })} aria-current=${each === file}>${each}</a>`)}
      </nav>
      <span class="muted">${pinned.revision ? "The code of this run" : "The DAG's current code"}</span>
    </div>
    <div class="scroll code" tabindex="0">
      <pre aria-hidden="true">${lines.map((_, n) => n + 1).join("\n")}</pre>
      <pre>${tokens.map(([style, text]) => (style ? html`<span class="token-${style}">${text}</span>` : text))}</pre>
    </div>`;
}

export function Code({ route, pinned }) {
  const { dag, revision, version } = pinned;
  const answer = useData("code", { dag, revision, file: route.file }, { seconds: 0, version });
  return html`<${Loaded} answer=${answer}>${(data) => html`<${Listing} ...${data} pinned=${pinned} />`}<//>`;
}
