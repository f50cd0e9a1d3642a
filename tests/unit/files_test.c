/* What the end-to-end tests cannot reach: disks without O_TMPFILE, huge folders, a ring of output.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/output_log.h"
#include "files/draft.h"
#include "files/listing.h"
#include "unit.h"

/* Stands in for glibc's, and refuses O_TMPFILE as NFS and older overlayfs do. */
int openat(int fd, const char *file, int oflag, ...)
{
    if ((oflag & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return (int)syscall(SYS_openat, fd, file, oflag, 0600);
}

static void make_root(struct root *root)
{
    struct error error;
    char path[] = "/tmp/porthole-test-XXXXXX";
    assert_true(root_init(root, mkdtemp(path), &error));
    root->alias = root->path;
}

static void remove_root(const struct root *root)
{
    struct root above;
    struct error error;
    assert_true(root_init(&above, "/tmp", &error));
    assert_true(beneath_remove(&above, basename(root->path), true));
}

static size_t count_entries(const struct root *root)
{
    struct listing listing = {0};
    assert_true(listing_read(&listing, root, ".", LISTING_MAX_DEPTH));
    size_t count = listing_count(&listing);
    listing_destroy(&listing);
    return count;
}

static off_t size_of(const struct root *root, const char *path)
{
    struct stat state;
    return beneath_stat(root, path, &state) ? state.st_size : -1;
}

TEST(without_o_tmpfile_a_draft_has_a_hidden_name_which_never_stays)
{
    struct root root;
    struct draft first;
    struct draft second;
    bool has_replaced;
    make_root(&root);
    assert_true(draft_open(&first, &root, "a/file", 0, false) && draft_write(&first, BYTES("1")));
    assert_true(draft_open(&second, &root, "a/file", 0, false));
    assert_int_equal(count_entries(&root), 2);
    assert_int_equal(size_of(&root, "a"), -1);

    assert_true(draft_publish(&first, &root, &has_replaced) && !has_replaced);
    assert_false(draft_publish(&second, &root, &has_replaced));
    assert_int_equal(errno, EEXIST);
    draft_discard(&first);
    draft_discard(&second);
    assert_int_equal(count_entries(&root), 2);

    assert_true(draft_open(&first, &root, "a/file", 0, true) && draft_write(&first, BYTES("22")));
    assert_int_equal(size_of(&root, "a/file"), 1);
    assert_true(draft_publish(&first, &root, &has_replaced) && has_replaced);
    draft_discard(&first);
    assert_int_equal(size_of(&root, "a/file"), 2);
    assert_int_equal(count_entries(&root), 2);
    remove_root(&root);
}

TEST(a_list_that_is_too_long_says_so_and_keeps_the_top_level)
{
    struct root root;
    bool was_there;
    make_root(&root);
    assert_true(beneath_make_folder(&root, "many", &was_there));
    assert_true(beneath_make_folder(&root, "other", &was_there));
    int folder = beneath_open_folder(&root, "many");
    close(openat(folder, "0", O_CREAT | O_WRONLY, 0600));
    for (int i = 1; i < LISTING_MAX_ENTRIES; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_int_equal(linkat(folder, "0", folder, name, 0), 0);
    }
    close(folder);

    struct listing listing = {0};
    assert_true(listing_read(&listing, &root, "many", 1) && !listing.is_truncated);
    listing_destroy(&listing);
    assert_true(listing_read(&listing, &root, ".", 2) && listing.is_truncated);
    assert_int_equal(listing_count(&listing), LISTING_MAX_ENTRIES);
    assert_string_equal(listing_entry(&listing, LISTING_MAX_ENTRIES - 1)->path, "other");
    listing_destroy(&listing);
    remove_root(&root);
}

TEST(output_keeps_its_streams_apart_and_its_characters_whole_as_the_ring_goes_round)
{
    struct output_log log = {0};
    uint8_t *filler = must_calloc(OUTPUT_LOG_SIZE, 1);
    output_log_add(&log, true, filler, OUTPUT_LOG_SIZE - 2);
    free(filler);

    struct buffer out = {0};
    struct buffer errors = {0};
    const char text[] = "a\xe2\x82\xac\xf0\x9f\x98\x80\xc3\xa9";
    for (const char *c = text; *c; c++) {
        uint64_t after = log.end;
        output_log_add(&log, false, (const uint8_t *)c, 1);
        output_log_add(&log, true, BYTES("-"));
        output_log_read_characters(&log, false, after, false, &out);
        output_log_read(&log, true, after, &errors);
        assert_true((text[out.length] & 0xc0) != 0x80);
    }
    assert_wrote(&out, "a\xe2\x82\xac\xf0\x9f\x98\x80\xc3\xa9");
    assert_wrote(&errors, "----------");
    assert_int_equal(output_log_start(&log), 18);
    output_log_destroy(&log);
}

RUN_TESTS(cmocka_unit_test(without_o_tmpfile_a_draft_has_a_hidden_name_which_never_stays),
          cmocka_unit_test(a_list_that_is_too_long_says_so_and_keeps_the_top_level),
          cmocka_unit_test(
              output_keeps_its_streams_apart_and_its_characters_whole_as_the_ring_goes_round))
