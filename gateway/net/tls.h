/* net/tls.h: the certificate and key for new connections, which can be replaced while serving. */
#pragma once

#include <openssl/ssl.h>

#include "util/error.h"

enum {
    TLS_FINGERPRINT_SIZE = 2 * 32 + 1
};

/* A certificate, its chain and its key. All zero has no certificate. */
struct tls {
    X509 *certificate;
    STACK_OF(X509) *chain;
    EVP_PKEY *key;
};

/* Loads the two files, and blocks. `self` stays as it was unless both are good and belong together.
 */
bool tls_load(struct tls *self, const char *certificate_path, const char *key_path,
              struct error *error);
void tls_destroy(struct tls *self);

/* Sets a context up for TLS 1.2 and later, with whatever `self` holds at each handshake. */
void tls_configure(struct tls *self, SSL_CTX *context);

/* Writes a certificate's SHA-256 digest, in hexadecimal. */
void tls_fingerprint(const X509 *certificate, char text[static TLS_FINGERPRINT_SIZE]);
