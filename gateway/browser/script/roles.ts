// Which elements can be operated, and the line that describes one.
import { HIDDEN, type Redactor, squeeze } from './redact';
import { hidesValue } from './secrets';
import { boxOf, focusedElement, tagOf } from './tree';

export const MAX_NAME = 120;
const MAX_VALUE = 300;
const MAX_OPTIONS = 20;

const OPERABLE_ROLES = new Set(
  (
    'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option ' +
    'combobox textbox searchbox slider spinbutton treeitem'
  ).split(' '),
);

const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
  ...Object.fromEntries(
    ['password', 'file', 'color', 'date', 'time', 'datetime-local', 'month', 'week'].map((type) => [
      type,
      type,
    ]),
  ),
};

export const isControl = (
  element: Element,
): element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement =>
  element instanceof HTMLInputElement ||
  element instanceof HTMLSelectElement ||
  element instanceof HTMLTextAreaElement;

export const isEditorHost = (element: Element): boolean =>
  element instanceof HTMLElement &&
  (element.hasAttribute('contenteditable') || element === document.body) &&
  element.isContentEditable;

/** Pages hide a box or a file's field, and draw their own in its label. */
export function isDrawnByLabel(control: Element): boolean {
  const { width, height } = boxOf(control);
  return (
    control instanceof HTMLInputElement &&
    /^(checkbox|radio|file)$/.test(control.type) &&
    (control.labels?.length ?? 0) > 0 &&
    (Math.min(width, height) < 4 ||
      getComputedStyle(control).pointerEvents === 'none' ||
      !control.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }))
  );
}

/** The element whose role and state an element shows. */
export function subjectOf(element: Element): Element {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control && isDrawnByLabel(control) ? control : element;
}

/** The role of an element that says that it can be operated. */
export function roleOf(element: Element): string | undefined {
  const declared = element.getAttribute('role')?.split(' ', 1)[0];
  if (declared && OPERABLE_ROLES.has(declared)) return declared;
  switch (tagOf(element)) {
    case 'a':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href')
        ? 'link'
        : undefined;
    case 'button':
    case 'summary':
      return 'button';
    case 'input':
      return INPUT_ROLES[(element as HTMLInputElement).type] ?? 'textbox';
    case 'textarea':
      return 'textbox';
    case 'select':
      return isListBox(element as HTMLSelectElement) ? 'listbox' : 'combobox';
    case 'audio':
    case 'video':
      return element.hasAttribute('controls') ? 'player' : undefined;
    case 'label':
      return subjectOf(element) === element ? undefined : roleOf(subjectOf(element));
    default:
      return isEditorHost(element) ? 'textbox' : undefined;
  }
}

export const isListBox = (select: HTMLSelectElement): boolean => select.multiple || select.size > 1;

export const isDisabled = (element: Element): boolean =>
  element.matches(':disabled, [aria-disabled="true"]');

/** An element's words, without those of any field inside it. */
function wordsOf(element: Element | null): string {
  if (!element || isControl(element) || isEditorHost(element)) return '';
  if (/^(script|style)$/.test(tagOf(element))) return '';
  return [...element.childNodes]
    .map((node) =>
      node instanceof Element ? wordsOf(node) : node instanceof Text ? node.data : '',
    )
    .join('');
}

/** A name for an element that shows no words of its own, such as a field or an icon. */
function givenName(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const labels = (element.getAttribute('aria-labelledby')?.split(' ') ?? [])
    .map((id) => root.getElementById(id))
    .concat(isControl(element) ? [...(element.labels ?? [])] : []);
  const isButton = element instanceof HTMLInputElement && INPUT_ROLES[element.type] === 'button';
  const candidates = [
    isButton ? element.value || element.alt || element.type : '',
    element.getAttribute('aria-label'),
    labels.map(wordsOf).join(' '),
    element.getAttribute('placeholder'),
    element.getAttribute('title'),
    element.querySelector('[alt]:not([alt=""])')?.getAttribute('alt'),
    element.querySelector('[aria-label]')?.getAttribute('aria-label'),
    element.querySelector('[title]')?.getAttribute('title'),
    wordsOf(element),
    element.getAttribute('name'),
  ];
  return candidates.find((text) => text && squeeze(text)) ?? '';
}

function valueOf(element: Element): string {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLInputElement && element.type === 'file')
    return [...(element.files ?? [])].map(({ name }) => name).join(', ');
  if (
    element instanceof HTMLInputElement &&
    /^(button|checkbox|radio)$/.test(INPUT_ROLES[element.type] ?? '')
  )
    return '';
  if (isControl(element)) return element.value;
  if (isEditorHost(element)) return (element as HTMLElement).innerText.trim();
  return element.getAttribute('aria-valuenow') ?? '';
}

function statesOf(element: Element): string[] {
  const says = (name: string, value = 'true'): boolean =>
    element.getAttribute(`aria-${name}`) === value;
  const details = tagOf(element) === 'summary' ? element.closest('details') : null;
  const states = {
    checked: (element instanceof HTMLInputElement && element.checked) || says('checked'),
    pressed: says('pressed'),
    selected: says('selected'),
    expanded: says('expanded') || details?.open,
    collapsed: says('expanded', 'false') || details?.open === false,
    invalid: says('invalid'),
    disabled: isDisabled(element),
    focused: isControl(element) && element === focusedElement(),
  };
  return Object.keys(states).filter((name) => states[name as keyof typeof states]);
}

function describeOptions(select: HTMLSelectElement, redactor: Redactor): string {
  const options = [...select.options].filter((option) => !option.matches(':disabled, [hidden]'));
  const shown = options.slice(0, MAX_OPTIONS).map(({ label }) => redactor.quoted(label, 60));
  const more = options.length > MAX_OPTIONS ? ` and ${options.length - MAX_OPTIONS} more` : '';
  return `options: ${shown.join(', ')}${more}`;
}

/** All of an element's line but its number. `words` are those that it shows. */
export function describe(
  element: Element,
  role: string,
  words: string,
  redactor: Redactor,
): string {
  const subject = subjectOf(element);
  const name = /[\p{L}\p{N}]/u.test(words) ? words : givenName(subject).trim() || words;
  const parts = role === 'scrollable' ? [role, '""'] : [role, redactor.quoted(name, MAX_NAME)];
  const value = valueOf(subject);
  if (value)
    parts.push(`value=${hidesValue(subject) ? HIDDEN : redactor.quoted(value, MAX_VALUE)}`);
  parts.push(...statesOf(subject));
  if (subject instanceof HTMLSelectElement) parts.push(describeOptions(subject, redactor));
  return parts.join(' ');
}
