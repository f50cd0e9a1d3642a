#include "net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>

#include "util/log.h"

/* Given as the passphrase, so that an encrypted key fails instead of prompting. */
static const char no_passphrase[] = "";

static FILE *open_file(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        error_set(error, "cannot read %s: %s", path, strerror(errno));
    return file;
}

static bool read_certificates(struct tls *self, const char *path, struct error *error)
{
    FILE *file = open_file(path, error);
    if (!file)
        return false;
    self->certificate = PEM_read_X509(file, NULL, NULL, (void *)no_passphrase);
    self->chain = must_have(sk_X509_new_null());
    for (X509 *next;
         self->certificate && (next = PEM_read_X509(file, NULL, NULL, (void *)no_passphrase));)
        sk_X509_push(self->chain, next);
    fclose(file);
    bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    return (self->certificate && reached_end) ||
           error_set(error, "%s does not hold whole certificates in PEM form", path);
}

static bool read_key(struct tls *self, const char *path, struct error *error)
{
    FILE *file = open_file(path, error);
    if (!file)
        return false;
    self->key = PEM_read_PrivateKey(file, NULL, NULL, (void *)no_passphrase);
    fclose(file);
    return self->key ||
           error_set(error, "%s holds no private key in PEM form, or one with a passphrase", path);
}

/* Tries the certificate and the key as a handshake would, which also refuses a weak key. */
static bool try_out(const struct tls *self, const char *certificate_path, const char *key_path,
                    struct error *error)
{
    if (X509_check_private_key(self->certificate, self->key) != 1)
        return error_set(error, "the key in %s does not match the certificate in %s", key_path,
                         certificate_path);
    SSL_CTX *context = must_have(SSL_CTX_new(TLS_server_method()));
    bool works =
        SSL_CTX_use_cert_and_key(context, self->certificate, self->key, self->chain, 1) == 1;
    SSL_CTX_free(context);
    return works || error_set(error, "OpenSSL refuses the certificate in %s: %s", certificate_path,
                              ERR_reason_error_string(ERR_peek_last_error()));
}

bool tls_load(struct tls *self, const char *certificate_path, const char *key_path,
              struct error *error)
{
    struct tls loaded = {0};
    bool is_good = read_certificates(&loaded, certificate_path, error) &&
                   read_key(&loaded, key_path, error) &&
                   try_out(&loaded, certificate_path, key_path, error);
    ERR_clear_error(); /* or the next connection would take them for its own */
    tls_destroy(is_good ? self : &loaded);
    if (!is_good)
        return false;
    *self = loaded;
    if (X509_cmp_current_time(X509_get0_notAfter(self->certificate)) < 0)
        log_warning("the certificate in %s has expired", certificate_path);
    return true;
}

void tls_destroy(struct tls *self)
{
    X509_free(self->certificate);
    sk_X509_pop_free(self->chain, X509_free);
    EVP_PKEY_free(self->key);
    *self = (struct tls){0};
}

static int give_certificate(SSL *connection, void *context)
{
    const struct tls *self = context;
    return SSL_use_cert_and_key(connection, self->certificate, self->key, self->chain, 1);
}

void tls_configure(struct tls *self, SSL_CTX *context)
{
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    /* libwebsockets' own callback would look for other hosts. */
    SSL_CTX_set_tlsext_servername_callback(context, NULL);
    SSL_CTX_set_cert_cb(context, give_certificate, self);
}

void tls_fingerprint(const X509 *certificate, char text[static TLS_FINGERPRINT_SIZE])
{
    uint8_t digest[EVP_MAX_MD_SIZE] = {0};
    X509_digest(certificate, EVP_sha256(), digest, NULL);
    for (size_t i = 0; i < TLS_FINGERPRINT_SIZE / 2; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
}
