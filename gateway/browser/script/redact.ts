// Makes the page's words safe to pass on: without secrets, and unable to pass for our own lines.

export const HIDDEN = '(hidden)';

/** A shorter secret would be found all over the page, which would give it away. */
const MIN_SECRET_LENGTH = 4;

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}](?<![\t\n\r])/gu;
const CARD_NUMBER = /\b[2-6]\d{3}(?:[ -]?\d){9,15}\b/g;
const SECRET_PARAMETER =
  /([?&#;][^=&#]*(?:pass|pwd|secret|token|otp|cvc|cvv|card|code|pin|key)[^=&#]*=)[^&#]+/gi;

export const squeeze = (text: string): string =>
  text.replace(INVISIBLE, '').replace(/\s+/g, ' ').trim();

function passesLuhn(number: string): boolean {
  const digits = Array.from(number.replace(/\D/g, ''), Number).reverse();
  const doubled = digits.map((digit, i) =>
    i % 2 ? ((2 * digit) % 10) + Number(digit > 4) : digit,
  );
  return doubled.reduce((sum, digit) => sum + digit) % 10 === 0;
}

/** A pattern for signs, also as a URL holds them: encoded once, or again inside another URL. */
function patternOfSigns(signs: string): string {
  const bytes = [...new TextEncoder().encode(signs)];
  const encoded = bytes.map((byte) => `%(?:25)*${byte.toString(16).padStart(2, '0')}`).join('');
  const plain = signs.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&');
  return signs === ' ' ? `(?:[\\s+]|%(?:25)*(?:20|2b|0[9ad]))+` : `(?:${encoded}|${plain})`;
}

export class Redactor {
  readonly #secrets: RegExp | undefined;

  constructor(secrets: string[]) {
    const wholeAndLines = secrets.flatMap((secret) => [secret, ...secret.split('\n')]);
    const patterns = [...new Set(wholeAndLines.map(squeeze))]
      .filter(isLongEnough)
      .sort((a, b) => b.length - a.length)
      .map((text) => text.replace(/\P{ASCII}+|[^a-zA-Z\d]/gu, patternOfSigns));
    this.#secrets = patterns.length > 0 ? new RegExp(patterns.join('|'), 'gi') : undefined;
  }

  #redact(text: string): string {
    const visible = text.replace(INVISIBLE, '').replace(/[\r\u2028\u2029]/g, ' ');
    return (this.#secrets ? visible.replace(this.#secrets, HIDDEN) : visible).replace(
      CARD_NUMBER,
      (number) => (passesLuhn(number) ? HIDDEN : number),
    );
  }

  /** Only our own lines start with a bracket, and only our own numbers are in brackets. */
  lines(text: string): string {
    return this.#redact(text).replace(
      /^[[［]|[[［](?=\s*\p{Nd}+\s*[\]］])|[[［](?=\p{L})(?<=^\s+.)/gmu,
      '\\$&',
    );
  }

  /** One line, cut only after it is redacted, so that no part of a secret is left. */
  short(text: string, limit: number): string {
    const line = squeeze(this.#redact(text));
    return line.length > limit ? `${line.slice(0, limit).replace(/\p{Cs}/u, '')}…` : line;
  }

  quoted(text: string, limit: number): string {
    return JSON.stringify(this.short(text, limit)).replace(/\[(?=\d+\])/g, '\\[');
  }

  url(href: string): string {
    const withoutUser = href.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
    return this.short(withoutUser.replace(SECRET_PARAMETER, `$1${HIDDEN}`), 2000);
  }
}

function isLongEnough(text: string): boolean {
  return text.length >= MIN_SECRET_LENGTH;
}
