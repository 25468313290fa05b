/* arc for C, and for any language that can call C. Link with -larc-c.
 *
 * A program built against one release runs with every later one: functions and numbers are added,
 * and none is changed or removed.
 *
 * Errors. A function that can fail returns an arc_status. If its last argument is not NULL, that is
 * set to NULL on success, and otherwise to an error for arc_free(), or to NULL if memory ran out.
 * A handle or a text that was to be made is NULL after a failure.
 *
 * Threads. The library works on threads of its own, but runs a callback only on a thread that is
 * inside a call on the handle concerned. A callback must return, and must not use that handle.
 *
 * Forks. A child can use the keys, the options and the seekable readers of its parent. It can only
 * free the other handles, which leaves the parent's work alone.
 */
#ifndef ARC_ARC_H
#define ARC_ARC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(modernize-*): this is C. */

/** These are the command's exit statuses. */
typedef int arc_status;
enum {
  ARC_OK = 0,
  ARC_ERROR_IO = 1,            /**< I/O or system error */
  ARC_ERROR_USAGE = 2,         /**< wrong usage, or an unusable passphrase or key file */
  ARC_ERROR_NO_KEY = 3,        /**< no key given opens the archive */
  ARC_ERROR_DAMAGED = 4,       /**< damaged, tampered with, or not the archive that was demanded */
  ARC_ERROR_TRUNCATED = 5,     /**< cut short, or a chunk is missing */
  ARC_ERROR_UNSUPPORTED = 6,   /**< not an archive, needs a newer arc, or past a stated limit */
  ARC_ERROR_COMMAND = 7,       /**< a command that arc ran failed */
  ARC_ERROR_INPUT_CHANGED = 8, /**< a file changed while it was read */
  ARC_ERROR_CANCELLED = 130    /**< a callback asked to stop */
};

/** Only the library makes one, so it may grow at its end. */
typedef struct arc_error {
  arc_status status;
  int system_error;    /**< the errno behind it, or 0 */
  int64_t position;    /**< the first plaintext offset that could not be delivered, or -1 */
  const char* message; /**< may quote file names, so escape it before it goes to a terminal */
  const char* hint;    /**< the next step, or "" */
} arc_error;

/** Such as "1.1.0". */
const char* arc_version(void);
/** Frees an error, or a text that a function gave. Like the other freeing functions, it takes NULL.
 */
void arc_free(void* error_or_text);

/* Keys */

/** A key, or all the keys of one file. It never changes, and its secrets are wiped in the end. */
typedef struct arc_key arc_key;

typedef int arc_key_kind;
enum {
  ARC_KEY_DETECT = 0,      /**< by its looks: one of the kinds below, but never a passphrase */
  ARC_KEY_PASSPHRASE = 1,  /**< UTF-8 text, which is normalised to NFC */
  ARC_KEY_SYMMETRIC = 2,   /**< what `arc keygen` makes */
  ARC_KEY_RECIPIENT = 3,   /**< a public key of age or SSH: it locks, and cannot open */
  ARC_KEY_IDENTITY = 4,    /**< a secret key of age or SSH: it opens, and locks too */
  ARC_KEY_POST_QUANTUM = 5 /**< an identity that, when generated, is age's post-quantum kind */
};

/** From a passphrase itself, or from the text of a key or of its file. */
arc_status arc_key_parse(arc_key** key, arc_key_kind kind, const char* text, size_t size,
                         arc_error** error);
arc_status arc_key_load(arc_key** key, arc_key_kind kind, const char* path, arc_error** error);
/** A new symmetric key or identity. */
arc_status arc_key_generate(arc_key** key, arc_key_kind kind, arc_error** error);
/** Writes a symmetric key or an identity to a new file, which only its owner can read. */
arc_status arc_key_save(const arc_key* key, const char* path, arc_error** error);
/** The public key of a recipient or an identity, for arc_free(). Several get a line each. */
arc_status arc_key_public(const arc_key* key, char** text, arc_error** error);
void arc_key_free(arc_key* key);

/* Options */

/** Keys and settings. A function copies those that concern it, and ignores the rest. */
typedef struct arc_options arc_options;

/** Each means what the command's flag of the same name does. A switch is the number 0 or 1. */
typedef int arc_option;
enum {
  ARC_OPTION_THREADS = 1,    /**< number; 0 for as many as there are processors */
  ARC_OPTION_KDF_BUDGET = 2, /**< number: the most that the passphrase slots may cost */
  ARC_OPTION_EXPECT = 3,     /**< text: the fingerprint of the archive to read or to resume */

  /* For reading */
  ARC_OPTION_HEADER = 100,  /**< text: the name of a saved header */
  ARC_OPTION_SIGNERS = 101, /**< text: the name of a file of allowed signers, read at once */

  /* For writing */
  ARC_OPTION_CIPHER = 200,     /**< text, such as "chacha20" */
  ARC_OPTION_MAC = 201,        /**< text: "hmac-sha256" or "gmac" */
  ARC_OPTION_COMPRESS = 202,   /**< text: "none", "lz4", "zstd" or "zstd:LEVEL" */
  ARC_OPTION_PARITY = 203,     /**< number: percent; unless set, it costs 1.6 */
  ARC_OPTION_CHUNK_SIZE = 204, /**< number: bytes */
  ARC_OPTION_KDF = 205,        /**< text, such as "scrypt" */
  ARC_OPTION_ITERATIONS = 206, /**< number */
  ARC_OPTION_KDF_MEMORY = 207, /**< number: bytes */
  ARC_OPTION_LABEL = 208,      /**< text, which anybody can read in the header */
  ARC_OPTION_SIGN = 209,       /**< text: the name of an SSH key's file */

  /* For writing to a name */
  ARC_OPTION_OVERWRITE = 300, /**< switch: replace what is there, as --force does */
  ARC_OPTION_SPLIT = 301,     /**< switch: a file for each chunk */
  ARC_OPTION_RESUME = 302,    /**< switch: go on from the chunks there, and keep them on failure */
  ARC_OPTION_WRITE_ONLY = 303 /**< switch: the remote takes only new objects */
};

arc_status arc_options_new(arc_options** options, arc_error** error);
/** The key may be freed afterwards. */
arc_status arc_options_add_key(arc_options* options, const arc_key* key, arc_error** error);
/** An option that this release lacks is ARC_ERROR_UNSUPPORTED. */
arc_status arc_options_set_number(arc_options* options, arc_option option, uint64_t number,
                                  arc_error** error);
arc_status arc_options_set_text(arc_options* options, arc_option option, const char* text,
                                arc_error** error);
/** `on_warning` is told of weak settings, and of all damage that was got past. `should_stop` is
 * asked about every 50 ms while a call waits, and cancels that call by returning other than 0.
 * Either may be NULL. `user` must outlive every handle that is opened with these options. */
arc_status arc_options_set_callbacks(arc_options* options,
                                     void (*on_warning)(void* user, const char* message),
                                     int (*should_stop)(void* user), void* user, arc_error** error);
void arc_options_free(arc_options* options);

/* Storage */

/** Where an archive is. Set just one of `name`, `chunk_files`, `write`, `read` and `read_at`, and
 * zero what you do not use. It is copied, and will never grow. `user` must outlive the handle.
 *
 * A callback returns 0 or an errno, which becomes ARC_ERROR_IO. ECANCELED becomes
 * ARC_ERROR_CANCELLED, and EIO from `read_at` marks a bad sector, which arc reads around. */
typedef struct arc_storage {
  /** A file, "-", the OUT of OUT.000000 and its fellows, or "rclone:REMOTE:PATH". */
  const char* name;
  /** For reading: names of chunk files in any order, and then NULL. */
  const char* const* chunk_files;

  void* user;
  /** Takes all of `data`. */
  int (*write)(void* user, const void* data, size_t size);
  /** Reads up to `size` bytes. A `*count` of 0 is the end. */
  int (*read)(void* user, void* buffer, size_t size, size_t* count);
  /** The same, at an offset. Each thread that is calling the reader may be in here at once. */
  int (*read_at)(void* user, uint64_t offset, void* buffer, size_t size, size_t* count);
  /** How many bytes `read_at` has. */
  uint64_t size;
} arc_storage;

/* Writing */

/** For one thread at a time. After an error it stays failed. */
typedef struct arc_writer arc_writer;

/** Begins an archive, with a slot for each key of `options`. */
arc_status arc_writer_open(arc_writer** writer, const arc_storage* storage,
                           const arc_options* options, arc_error** error);
/** Takes all of `data`. A failure of the storage may show only in a later call. */
arc_status arc_writer_write(arc_writer* writer, const void* data, size_t size, arc_error** error);
/** Seals the archive, and gives a file its name. Unless `receipt` is NULL, it is set to JSON like
 * that of `arc encrypt --json`, for arc_free(). If this call is cancelled, the archive is either
 * whole or not sealed. An older archive is replaced only if it succeeds, and is not replaced by an
 * empty one, or by a tar with no members: that is ARC_ERROR_USAGE. */
arc_status arc_writer_finish(arc_writer* writer, char** receipt, arc_error** error);
/** An unfinished archive leaves no file, and what has gone elsewhere reads as cut short. */
void arc_writer_free(arc_writer* writer);

/* Reading */

/** Releases only authenticated bytes. Any number of threads may call arc_reader_read_at() and
 * arc_reader_size(), while one at a time reads in order and seeks. */
typedef struct arc_reader arc_reader;

/** Fails at once if no key of `options` opens the archive. */
arc_status arc_reader_open(arc_reader** reader, const arc_storage* storage,
                           const arc_options* options, arc_error** error);
/** Reads in order, which is the fast way. It fills `buffer`, unless the archive truly ends or it
 * fails. Even then `*count` says how many good bytes there are. After an error it stays failed,
 * until a seek. Read from 0 to the end, an archive is checked as `arc decrypt` checks it. */
arc_status arc_reader_read(arc_reader* reader, void* buffer, size_t size, size_t* count,
                           arc_error** error);
/** 0 for a pipe, or for storage with `read`. The next three functions then fail. */
int arc_reader_seekable(const arc_reader* reader);
/** Sets the plaintext offset of the next arc_reader_read(). It may be past the end. */
arc_status arc_reader_seek(arc_reader* reader, uint64_t offset, arc_error** error);
/** As arc_reader_read(), at an offset of its own. A failure does not hinder other reads. */
arc_status arc_reader_read_at(arc_reader* reader, uint64_t offset, void* buffer, size_t size,
                              size_t* count, arc_error** error);
/** The plaintext's size, authenticated. */
arc_status arc_reader_size(arc_reader* reader, uint64_t* size, arc_error** error);
void arc_reader_free(arc_reader* reader);

/* Looking at an archive. Keys are optional, and `options` may be NULL. */

/** Sets `json` to what `arc info --json` reports, for arc_free(). */
arc_status arc_info(const arc_storage* storage, const arc_options* options, char** json,
                    arc_error** error);
/** Reads everything, and fails if anything is damaged, even if it can be repaired. Unless `json` is
 * NULL, it is set to what `arc verify --json` reports, for arc_free(), also when damage is found.
 */
arc_status arc_verify(const arc_storage* storage, const arc_options* options, char** json,
                      arc_error** error);

/* NOLINTEND(modernize-*) */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
