/* Public declarations for picture files. */

typedef struct {
    uint32_t x, y; /* of its top left pixel */
    uint32_t width, height;
} ew_region;

/* The smallest region that holds every pixel but those of the background; all zero if there is no
 * other. Clear pixels count as equal, whatever their colour. */
ew_region ew_image_bounds(const ew_image *image, ew_rgba background);

/* Keeps only that region, which must lie within the image. The pixels stay in their block. */
ew_status ew_image_crop(ew_image *image, ew_region region, ew_error *error);

typedef enum {
    EW_PICTURE_PNG,
    EW_PICTURE_WEBP,
    EW_PICTURE_JPEG, /* it has no alpha, so the picture is laid over white */
} ew_picture_format;

#define EW_MAX_WEBP_SIDE 16383
#define EW_BEST_QUALITY 100
#define EW_MAX_EFFORT 9

typedef struct {
    ew_picture_format format;
    /* From 1 to EW_BEST_QUALITY, at which a WebP is lossless. 0 loses nothing that shows. A PNG is
     * always lossless. */
    uint32_t quality;
    uint32_t effort;  /* up to EW_MAX_EFFORT, for a smaller PNG or WebP; 0 is the format's usual */
    uint32_t threads; /* the most to use, which changes no byte */
    ew_reserved reserved;
} ew_picture_options;

/* A PNG, as ew_png_write makes it. */
ew_picture_options ew_picture_default(void);

ew_status ew_picture_write(FILE *stream, const ew_image *image, const ew_picture_options *options,
                           ew_error *error);

/* Browsers slow down frames of 10 ms or less. */
#define EW_MIN_FRAME_RATE 0.01
#define EW_MAX_FRAME_RATE 90

/* A WebP that loops for ever. It holds its frames compressed, and a copy of the last. */
typedef struct ew_animation ew_animation;

/* The format must be EW_PICTURE_WEBP. */
ew_status ew_animation_new(ew_animation **animation, double frames_per_second,
                           const ew_picture_options *options, ew_error *error);
void ew_animation_free(ew_animation *animation);

/* Every frame must have the size of the first. */
ew_status ew_animation_add(ew_animation *animation, const ew_image *frame, ew_error *error);
ew_status ew_animation_write(FILE *stream, const ew_animation *animation, ew_error *error);
