#ifndef EW_READ_FOLDER_H
#define EW_READ_FOLDER_H
typedef struct ew_folder ew_folder;
#endif
