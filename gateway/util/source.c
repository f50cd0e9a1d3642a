#include "util/source.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "util/buffer.h"

#define IPV4_MARK (UINT64_C(0xffff) << 32) /* no IPv6 network that is in use begins like this */

uint64_t source_network(const char *address)
{
    char text[INET6_ADDRSTRLEN];
    snprintf(text, sizeof text, "%.*s", (int)strcspn(address, "%"), address); /* without a zone */
    struct in6_addr parsed;
    const uint8_t *bytes = parsed.s6_addr;
    if (inet_pton(AF_INET, text, &parsed) == 1)
        return IPV4_MARK | read_u32(bytes);
    if (inet_pton(AF_INET6, text, &parsed) != 1)
        return 0;
    if (IN6_IS_ADDR_V4MAPPED(&parsed))
        return IPV4_MARK | read_u32(bytes + 12);
    return (uint64_t)read_u32(bytes) << 32 | read_u32(bytes + 4);
}
