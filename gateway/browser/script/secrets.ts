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
const lastValues = new WeakMap<Element, string>();
const values = new Set<string>();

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
  isSecret(field) || (isTextField(field) && isUnwatched(field));

function textOf(field: Element): string {
  if (field instanceof HTMLInputElement && field.maxLength === 1) {
    const boxes = (field.getRootNode() as ParentNode).querySelectorAll('input[maxlength="1"]');
    return [...boxes].map((box) => (box as HTMLInputElement).value).join('');
  }
  return isTextField(field) ? field.value : isEditor(field) ? field.innerText : '';
}

/** Notes what a secret field holds. While that grows or shrinks at its end, the longest is kept. */
function noteValue(field: Element, tellsGateway: boolean): void {
  const value = textOf(field).slice(0, MAX_SECRET_LENGTH);
  const last = lastValues.get(field) ?? '';
  if (!value || (value === last && !tellsGateway)) return;
  const replaces = value.startsWith(last) || last.startsWith(value) ? last : '';
  lastValues.set(field, value);
  values.delete(replaces);
  if (values.size < MAX_SECRETS) values.add(value);
  if (tellsGateway) report({ type: 'secret', value, replaces });
}

function mark(field: Element): void {
  marked.add(field);
  noteValue(field, true);
  // Otherwise the browser saves the value in its history, and Back brings it back.
  if (isTextField(field) && field.type !== 'password') field.autocomplete = 'off';
}

const typeWatcher = new MutationObserver(noteOldTypes);

function noteOldTypes(changes: MutationRecord[]): void {
  for (const { target, oldValue } of changes) {
    if (oldValue?.toLowerCase() === 'password' && target instanceof Element) mark(target);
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
      if (field.value && marked.has(field)) noteValue(field, false);
    }
  }
}

/** The secrets that have been in this document. */
export function knownSecrets(): string[] {
  noteOldTypes(typeWatcher.takeRecords());
  findSecretFields();
  return [...values];
}

function onInput(event: Event): void {
  const [target] = event.composedPath();
  const focused = focusedElement();
  const field = target instanceof Element && !isField(target) && focused ? focused : target;
  if (!(field instanceof Element) || !isField(field)) return;
  if (isPrivate || isSecret(field)) mark(field);
  lastEdits.delete(field);
  lastEdits.set(field, Date.now());
  for (const old of [...lastEdits.keys()].slice(0, -8)) lastEdits.delete(old);
}

const isField = (element: Element): boolean =>
  isTextField(element) || isEditor(element) || element instanceof HTMLSelectElement;

/** `since` is when a private turn began, for keys that reached the page before this call did. */
export function setPrivate(since: number | null): void {
  isPrivate = since !== null;
  for (const [field, time] of lastEdits) if (since !== null && time >= since) mark(field);
}

function emptyMarkedFields(): void {
  for (const root of allRoots()) {
    for (const field of root.querySelectorAll('input, textarea')) {
      if (isTextField(field) && marked.has(field)) field.value = '';
    }
  }
}

export function watchFields(): void {
  findSecretFields();
  // These were filled in before we came, and nobody knows by whom.
  for (const field of allRoots().flatMap((root) => [...root.querySelectorAll('input, textarea')])) {
    if (isTextField(field) && field.value !== field.defaultValue) marked.add(field);
  }
  listen('input', onInput);
  listen('pointerdown', findSecretFields);
  listen('focusin', findSecretFields);
  listen('pagehide', (event) => event.persisted && emptyMarkedFields());
}
