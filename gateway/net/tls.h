/* net/tls.h: the certificate and key that new connections get, which can be replaced while serving.
 */
#pragma once

#include <openssl/ssl.h>

#include "util/error.h"

enum {
    TLS_FINGERPRINT_SIZE = 2 * 32 + 1
};

/* All zero has no certificate. */
struct tls {
    X509 *certificate;
    STACK_OF(X509) *chain;
    EVP_PKEY *key;
};

/* Leaves what it had unless both files are good and belong together. */
bool tls_load(struct tls *self, const char *certificate_path, const char *key_path,
              struct error *error);
void tls_destroy(struct tls *self);

/* TLS 1.2 and later, with whatever `self` holds at each handshake. */
void tls_configure(struct tls *self, SSL_CTX *context);

/* SHA-256, in hexadecimal. */
void tls_fingerprint(const X509 *certificate, char text[static TLS_FINGERPRINT_SIZE]);
