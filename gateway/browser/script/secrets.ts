// Which fields hold a secret, and what those secrets are.
import { canListen, listen, report } from './gateway';
import { allRoots, focusedElement } from './tree';

const SECRET_WORDS = new RegExp(
  [
    'pass.?(word|code|phrase|wort|key)|passwd|pwd|secret|token|contrase|mot.de.passe',
    'one.?time|(verif|secur|auth|confirm|sms|backup|recovery|login|access|digit)\\w*.?code',
    'card.?(num|no|holder)|credit.?card|name.on.card|expir|mm.?/.?yy',
    '\\b(pass|pw|pin|[th]?otp|2fa|mfa|cvv2?|cvc|csc|cc|card|exp|ssn|iban)\\b',
  ].join('|'),
  'i',
);
const WITHOUT_TEXT = /^(checkbox|radio|range|color|file|button|submit|reset|image|hidden)$/;
const MAX_SECRETS = 256;
const MAX_SECRET_LENGTH = 1024;

/** Fields that have been for a password, or were typed into during a private turn. */
const marked = new WeakSet<Element>();
const lastEdits = new Map<Element, number>();
const values = new Set<string>();

/** The one of the values that is still being typed, and that the next key may replace. */
let draft = '';

/** A marked field that the page may be changing by itself, and what was last pasted into it. */
let edited: { field: Element; pasted: string } | undefined;

/** Until the gateway says otherwise, since a document may begin in mid-turn. */
let isPrivate = true;

const isTextField = (element: Element): element is HTMLInputElement | HTMLTextAreaElement =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && !WITHOUT_TEXT.test(element.type));

const isEditor = (element: Element): element is HTMLElement =>
  element instanceof HTMLElement && element.isContentEditable;

function isNamedAsSecret(
  field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement,
): boolean {
  const names = ['autocomplete', 'name', 'id', 'placeholder', 'aria-label']
    .map((name) => field.getAttribute(name))
    .concat([...(field.labels ?? [])].map((label) => label.textContent))
    .join(' ');
  return SECRET_WORDS.test(names.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' '));
}

export const isMasked = (style: CSSStyleDeclaration): boolean =>
  /disc|circle|square/.test(style.getPropertyValue('-webkit-text-security'));

/** Whether we cannot know who filled the field in, or what type it had before. */
function isUnwatched(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  let root = field.getRootNode();
  while (root instanceof ShadowRoot && root.mode === 'open') root = root.host.getRootNode();
  return root instanceof ShadowRoot || (field.value !== field.defaultValue && !canListen());
}

export function isSecret(field: Element): boolean {
  if (marked.has(field)) return true;
  if (field instanceof HTMLSelectElement) return isNamedAsSecret(field);
  return (
    isTextField(field) &&
    (field.type === 'password' ||
      field.maxLength === 1 || // one box of a code
      isNamedAsSecret(field) ||
      isMasked(getComputedStyle(field)))
  );
}

export const hidesValue = (field: Element): boolean =>
  isSecret(field) || (isTextField(field) && (values.has(field.value) || isUnwatched(field)));

function textOf(field: Element): string {
  if (field instanceof HTMLInputElement && field.maxLength === 1) {
    const boxes = (field.getRootNode() as ParentNode).querySelectorAll('input[maxlength="1"]');
    return [...boxes].map((box) => (box as HTMLInputElement).value).join('');
  }
  return isTextField(field) ? field.value : isEditor(field) ? field.innerText : '';
}

/** Notes a secret. One that is typed takes the place of what the field held a key before. */
function noteValue(text: string, isTyped = false): void {
  const value = text.slice(0, MAX_SECRET_LENGTH);
  if (!value || values.has(value)) {
    if (isTyped && value !== draft) draft = '';
    return;
  }
  const replaces =
    isTyped && (value.startsWith(draft) || value === draft.slice(0, -1)) ? draft : '';
  values.delete(replaces);
  values.add(value);
  for (const old of [...values].slice(0, -MAX_SECRETS)) values.delete(old);
  if (isTyped) draft = value;
  report({ type: 'secret', value, replaces, isPrivate });
}

function mark(field: Element): void {
  marked.add(field);
  // Otherwise the browser saves the value in its history, and Back brings it back.
  if (isTextField(field) && field.type !== 'password') field.autocomplete = 'off';
}

const typeWatcher = new MutationObserver(noteOldTypes);

function noteOldTypes(changes: MutationRecord[]): void {
  for (const { target, oldValue } of changes) {
    if (oldValue?.toLowerCase() !== 'password' || !(target instanceof Element)) continue;
    mark(target);
    noteValue(textOf(target));
  }
}

/** Finds the secrets that nobody typed, before "show password" can move them somewhere else. */
function findSecretFields(): void {
  for (const root of allRoots()) {
    typeWatcher.observe(root, {
      subtree: true,
      attributeFilter: ['type'],
      attributeOldValue: true,
    });
    for (const field of root.querySelectorAll('input')) {
      if (field.type === 'password') marked.add(field);
      if (marked.has(field)) noteValue(textOf(field));
    }
  }
}

/** The secrets that have been in this document. */
export function knownSecrets(): string[] {
  noteEdited();
  noteOldTypes(typeWatcher.takeRecords());
  findSecretFields();
  return [...values];
}

const textFields = (): (HTMLInputElement | HTMLTextAreaElement)[] =>
  allRoots().flatMap((root) => [...root.querySelectorAll('input, textarea')].filter(isTextField));

/** A page may spread a pasted code over several boxes. */
function noteEdited(): void {
  if (!edited) return;
  const { field, pasted } = edited;
  noteValue(textOf(field), true);
  for (const box of pasted ? textFields() : [])
    if (box.value && pasted.includes(box.value)) mark(box);
}

/** What has been typed may now have been sent, so nothing that is typed later replaces it. */
function endDraft(): void {
  noteEdited();
  draft = '';
  edited = undefined;
}

/** Editors and fields with a format cancel the browser's edit and make their own, with no `input`. */
function onEdit(event: Event): void {
  const [target] = event.composedPath();
  const focused = focusedElement();
  const field = target instanceof Element && !isField(target) && focused ? focused : target;
  if (!(field instanceof Element) || !isField(field)) return;
  lastEdits.delete(field);
  lastEdits.set(field, Date.now());
  for (const old of [...lastEdits.keys()].slice(0, -8)) lastEdits.delete(old);
  if (!isPrivate && !isSecret(field)) return;

  mark(field);
  const pasted =
    event instanceof ClipboardEvent ? (event.clipboardData?.getData('text') ?? '') : '';
  noteValue(pasted);
  edited = { field, pasted };
  if (event.type === 'input') noteEdited();
  else setTimeout(noteEdited);
}

function onKey(event: KeyboardEvent): void {
  if (event.key === 'Enter') endDraft();
  else if (/^.$/u.test(event.key) && !event.ctrlKey && !event.metaKey) onEdit(event);
}

const isField = (element: Element): boolean =>
  isTextField(element) || isEditor(element) || element instanceof HTMLSelectElement;

/** `since` is when a private turn began, for keys that reached the page before this call did. */
export function setPrivate(since: number | null): void {
  endDraft();
  isPrivate = since !== null;
  for (const [field, time] of lastEdits) {
    if (since === null || time < since) continue;
    mark(field);
    noteValue(textOf(field));
  }
}

function emptyMarkedFields(): void {
  for (const field of textFields()) if (marked.has(field)) field.value = '';
}

export function watchFields(): void {
  findSecretFields();
  // These were filled in before we came, and nobody knows by whom.
  for (const field of textFields()) if (field.value !== field.defaultValue) marked.add(field);
  for (const type of ['beforeinput', 'input', 'paste', 'drop'] as const) listen(type, onEdit);
  for (const type of ['pointerdown', 'focusout', 'pagehide'] as const) listen(type, endDraft);
  listen('keydown', onKey);
  listen('keyup', noteEdited);
  listen('pointerdown', findSecretFields);
  listen('focusin', findSecretFields);
  listen('pagehide', (event) => event.persisted && emptyMarkedFields());
}
