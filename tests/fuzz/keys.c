/* What comes with a request for entry: a signed key, an Origin and a Host. */
#include "fuzz.h"

#include "access/signed_key.h"
#include "net/origins.h"

#define NOW_US (UINT64_C(1800000000) * SECOND_US)

static const struct signer signer = {"a secret that the fuzzer does not get to see", "box"};

static void read_sealed(const char *header, const char *payload)
{
    struct buffer key = {0};
    struct claims claims;
    struct error error;
    signed_key_seal(&key, signer.secret, header, payload);
    if (signed_key_read(signer, buffer_text(&key), NOW_US, &claims, &error) == SIGNED_KEY_GOOD) {
        assert(signed_key_is_id(claims.id) && claims.expires_us > NOW_US);
        assert(claims.expires_us <= NOW_US + SIGNED_KEY_MAX_LIFE_US + SIGNED_KEY_LEEWAY_US);
    }
    buffer_destroy(&key);
}

static void read_origin(const char *origin, const char *host)
{
    struct origins origins = {0};
    struct endpoint local = {"127.0.0.1", 6080};
    struct error error;
    origins_add(&origins, "https://app.example", &error);
    origins_permit(&origins,
                   &(struct origins_request){.origin = origin, .host = host, .local = &local},
                   &error);
}

/* Two lines: a header and a payload, or else an origin and a host. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct buffer copy = {0};
    buffer_put(&copy, bytes, length);
    char *first = buffer_text(&copy);
    struct claims claims;
    struct error error;
    assert(signed_key_read(signer, first, NOW_US, &claims, &error) == SIGNED_KEY_FORGED);

    char *second = strchr(first, '\n');
    if (second) {
        *second++ = '\0';
        read_sealed(first, second);
        read_origin(first, second);
    }
    buffer_destroy(&copy);
    return 0;
}
