#include "access/signed_key.h"

#include <jansson.h>
#include <openssl/evp.h>

#include "display/window_id.h"

static void replace(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

static void put_base64url(struct buffer *out, const void *bytes, size_t count)
{
    char *text = (char *)buffer_reserve(out, 4 * howmany(count, 3) + 1);
    EVP_EncodeBlock((uint8_t *)text, bytes, (int)count);
    replace(text, '+', '-');
    replace(text, '/', '_');
    out->length += strcspn(text, "=");
}

/* The object that the part up to the next dot holds; or NULL. */
static json_t *read_part(const char *part)
{
    char text[SIGNED_KEY_MAX_LENGTH + 4];
    uint8_t bytes[sizeof text];
    size_t length = strcspn(part, ".");
    snprintf(text, sizeof text, "%.*s===", (int)length, part);
    replace(text, '-', '+');
    replace(text, '_', '/');
    if (EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)(4 * howmany(length, 4))) <
        (int)(length * 3 / 4))
        return NULL;
    return json_loadb((const char *)bytes, length * 3 / 4, JSON_REJECT_DUPLICATES, NULL);
}

static void put_signature(struct buffer *out, const char *secret, const void *signed_part,
                          size_t length)
{
    struct digest digest = digest_signed(secret, signed_part, length);
    put_base64url(out, digest.bytes, sizeof digest.bytes);
}

/* Whether the key's signature is right. It is checked as HS256, whatever its header claims. */
static bool is_authentic(const char *secret, const char *key)
{
    const char *first_dot = strchr(key, '.');
    const char *last_dot = first_dot ? strchr(first_dot + 1, '.') : NULL;
    if (!last_dot || strlen(key) > SIGNED_KEY_MAX_LENGTH)
        return false;
    struct buffer signature = {0};
    put_signature(&signature, secret, key, (size_t)(last_dot - key));
    struct digest expected = digest_of(buffer_text(&signature));
    struct digest given = digest_of(last_dot + 1);
    buffer_destroy(&signature);
    return digest_equal(&expected, &given);
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool is_for(const json_t *audience, const char *name)
{
    for (size_t i = 0; i < json_array_size(audience); i++)
        if (is_text(json_array_get(audience, i), name))
            return true;
    return is_text(audience, name);
}

static bool read_window(const json_t *value, uint32_t *window)
{
    if (json_is_string(value))
        return window_id_parse(json_string_value(value), window) && *window != WINDOW_ID_ACTIVE;
    json_int_t number = json_integer_value(value);
    *window = (uint32_t)number;
    return !value || json_is_null(value) || (number > 0 && number <= WINDOW_ID_MAX);
}

static bool read_times(const json_t *payload, uint64_t wall_us, struct claims *claims,
                       struct error *error)
{
    const json_t *expiry = json_object_get(payload, "exp");
    double expires_us = json_number_value(expiry) * SECOND_US;
    if (!json_is_number(expiry) ||
        expires_us > (double)(wall_us + SIGNED_KEY_MAX_LIFE_US + SIGNED_KEY_LEEWAY_US))
        return error_set(error, "'exp' must be a time in seconds, at most a day ahead");
    claims->expires_us = (uint64_t)MAX(expires_us, 1);
    return json_number_value(json_object_get(payload, "nbf")) * SECOND_US <=
               (double)(wall_us + SIGNED_KEY_LEEWAY_US) ||
           error_set(error, "its 'nbf' has not come yet");
}

static bool read_claims(const json_t *payload, const char *name, struct claims *claims,
                        struct error *error)
{

    const json_t *label = json_object_get(payload, "label");
    const char *id = json_string_value(json_object_get(payload, "jti"));
    if (!is_for(json_object_get(payload, "aud"), name))
        return error_set(error, "'aud' must be this gateway's --name, %.100s", name);
    if (!role_parse(json_string_value(json_object_get(payload, "role")), &claims->role))
        return error_set(error, "'role' must be view or control");
    if (!id || !signed_key_is_id(id))
        return error_set(error,
                         "'jti' must be 1 to %d letters, digits and -_.~:, and start with no dot",
                         LINK_MAX_ID);
    if (!read_window(json_object_get(payload, "window"), &claims->window))
        return error_set(error, "'window' must be a window's id");
    if (json_string_length(label) > LINK_MAX_LABEL)
        return error_set(error, "'label' must have at most %d bytes", LINK_MAX_LABEL);

    claims->allows_files =
        claims->role == ROLE_CONTROL && json_is_true(json_object_get(payload, "files"));
    snprintf(claims->id, sizeof claims->id, "%s", id);
    snprintf(claims->label, sizeof claims->label, "%s",
             json_is_string(label) ? json_string_value(label) : "");
    return true;
}

enum signed_key_result signed_key_read(struct signer signer, const char *key, uint64_t wall_us,
                                       struct claims *claims, struct error *error)
{
    if (!signer.secret || !is_authentic(signer.secret, key))
        return SIGNED_KEY_FORGED;
    json_t *header = read_part(key);
    json_t *payload = read_part(strchr(key, '.') + 1);
    bool is_plain =
        is_text(json_object_get(header, "alg"), "HS256") && !json_object_get(header, "crit");
    bool is_usable =
        (is_plain || error_set(error, "its header must say HS256, and have no 'crit'")) &&
        read_claims(payload, signer.name, claims, error) &&
        read_times(payload, wall_us, claims, error);
    json_decref(header);
    json_decref(payload);
    if (!is_usable)
        return SIGNED_KEY_UNUSABLE;
    return claims->expires_us <= wall_us ? SIGNED_KEY_EXPIRED : SIGNED_KEY_GOOD;
}

void signed_key_seal(struct buffer *out, const char *secret, const char *header,
                     const char *payload)
{
    size_t start = out->length;
    put_base64url(out, header, strlen(header));
    buffer_put_u8(out, '.');
    put_base64url(out, payload, strlen(payload));
    buffer_put_u8(out, '.');
    put_signature(out, secret, out->data + start, out->length - start - 1);
}

void signed_key_write(struct buffer *out, struct signer signer, const struct claims *claims)
{
    json_t *payload =
        json_pack("{ss ss sI ss ss*}", "aud", signer.name, "role", role_name(claims->role), "exp",
                  (json_int_t)(claims->expires_us / SECOND_US), "jti", claims->id, "label",
                  claims->label[0] ? claims->label : NULL);
    if (claims->window)
        json_object_set_new(payload, "window", json_integer(claims->window));
    if (claims->allows_files)
        json_object_set_new(payload, "files", json_true());
    char *text = must_have(json_dumps(payload, JSON_COMPACT));
    signed_key_seal(out, signer.secret, "{\"alg\":\"HS256\",\"typ\":\"JWT\"}", text);
    free(text);
    json_decref(payload);
}

bool signed_key_is_id(const char *text)
{
    size_t length = strspn(text, SECRET_ALPHABET "-_.~:");
    return length > 0 && length <= LINK_MAX_ID && !text[length] && text[0] != '.';
}

void signed_key_derive_secret(struct buffer *out, const char *master, const char *name)
{
    struct buffer message = {0};
    buffer_printf(&message, "porthole-link-secret:%s", name);
    struct digest digest = digest_signed(master, message.data, message.length);
    digest_put_hex(out, &digest);
    buffer_destroy(&message);
}
