/* Prints the quirks that match a described Vulkan device, for hardware that the tests lack.
 *
 * Usage: matching-quirks DATABASE DRIVER_ID VERSION VENDOR_ID DEVICE_ID */
#include "engine/quirks/database.h"

#include <stdio.h>

static void print_error(void *context, const char *message)
{
    fprintf(context, "%s\n", message);
}

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 0);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    struct device device = {
        .api = API_VULKAN,
        .version = version_find(argv[3]),
        .vulkan_id = number(argv[2]),
        .vendor_id = number(argv[4]),
        .device_id = number(argv[5]),
        .features = SPV_ALL_FEATURES,
    };

    struct database database = {0};
    struct reporter reporter = {.print = print_error, .context = stderr};
    database_read(&database, argv[1], &(struct database_reader){.reporter = &reporter});
    database_identify(&database, &device);
    list_for_each (quirk, database.quirks)
        if (quirk_device_mismatch(quirk, &device) == KEY_COUNT)
            printf("%s %s\n", quirk->id, quirk_is_on_by_default(quirk) ? "on" : "off");
    database_free(&database);
    return reporter.errors != 0;
}
