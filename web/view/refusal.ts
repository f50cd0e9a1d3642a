/** Makes the error with which the element's methods refuse what cannot be done now. */
export function refusalError(cause = ''): DOMException {
  return new DOMException(cause, 'InvalidStateError');
}
