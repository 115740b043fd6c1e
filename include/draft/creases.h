/* Public declarations for creases. */

/* Among a model's flags: its creases were told from noise, and not by crease_degrees alone. */
enum {
    EW_DENOISED = 4096
};
