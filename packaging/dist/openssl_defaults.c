/* Fits the portable binary's own OpenSSL to whichever system it runs on. */
#include <openssl/crypto.h>

/* The system's openssl.cnf is written for the system's OpenSSL, and may name modules that this one
 * cannot load. Only OpenSSL's first initialisation counts, so this also asks for what the gateway
 * would: no clean-up at exit. */
__attribute__((constructor)) static void skip_system_configuration(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL);
}

/* The linker's --wrap sends OpenSSL's calls here. Debian's build looks in /usr/lib/ssl, which other
 * systems lack. SSL_CERT_FILE and SSL_CERT_DIR still come first. */
const char *default_authority_file(void) __asm__("__wrap_X509_get_default_cert_file");
const char *default_authority_folder(void) __asm__("__wrap_X509_get_default_cert_dir");

const char *default_authority_file(void)
{
    return "/etc/ssl/certs/ca-certificates.crt";
}

const char *default_authority_folder(void)
{
    return "/etc/ssl/certs";
}
