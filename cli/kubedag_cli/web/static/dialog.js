// A button that opens a form in a modal dialog.
import { html, useLayoutEffect, useRef, useState } from "./vendor/preact-htm.js";
import { Problem } from "./parts.js";

/** `submit` and `preview` get the form's values. What `preview` returns is shown under the fields as they change. */
export function FormButton({ label, name, kind = "", ...form }) {
  const [open, setOpen] = useState(false);
  return html`
    <button class=${kind} aria-label=${name} onClick=${() => setOpen(true)}>${label}</button>
    ${open && html`<${Dialog} verb=${label} ...${form} onClose=${() => setOpen(false)} />`}`;
}

function Dialog({ title, verb, danger, submit, preview, onClose, children }) {
  const dialog = useRef();
  const turn = useRef(0);
  const [state, setState] = useState({});
  const values = () => Object.fromEntries(new FormData(dialog.current.firstChild));

  async function look() {
    const own = ++turn.current;
    const next = await preview(values()).then(
      (shown) => ({ shown }),
      (error) => ({ error: error.message }),
    );
    if (own === turn.current) setState(next);
  }

  async function send(event) {
    event.preventDefault();
    turn.current++;
    setState({ shown: state.shown, busy: true });
    try {
      await submit(values());
      dialog.current?.close();
    } catch (error) {
      setState({ error: error.message });
    }
  }

  useLayoutEffect(() => {
    dialog.current.showModal();
    if (preview) look();
  }, []);

  return html`
    <dialog ref=${dialog} onClose=${onClose} aria-label=${title}>
      <form onSubmit=${send} onInput=${preview && look}>
        <h2>${title}</h2>
        ${children}
        ${state.shown && html`<div class="preview" role="status">${state.shown}</div>`}
        <${Problem} text=${state.error} />
        <footer>
          <button type="button" onClick=${() => dialog.current.close()}>Close</button>
          <button class=${danger ? "danger" : "primary"} disabled=${state.busy}>${verb}</button>
        </footer>
      </form>
    </dialog>`;
}

export const Field = ({ label, hint, tag = "input", ...rest }) => html`
  <label class="field">
    <span>${label} ${hint && html`<small>${hint}</small>`}</span>
    <${tag} autocomplete="off" spellcheck=${false} ...${rest} />
  </label>`;

export const Check = ({ label, ...rest }) =>
  html`<label class="check"><input type="checkbox" ...${rest} />${label}</label>`;
