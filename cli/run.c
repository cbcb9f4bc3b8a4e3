#include "cli/choices.h"
#include "cli/cli.h"
#include "cli/layers.h"

#include <stdlib.h>
#include <unistd.h>

static int run_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {CHOICE_OPTIONS,
                                            {"preload", no_argument, NULL, 'p'},
                                            {"audit", no_argument, NULL, 'a'},
                                            {"dump", required_argument, NULL, 'd'},
                                            {"log", required_argument, NULL, 'l'},
                                            {0}};
    struct entrances asked = {0};
    for (int option; (option = next_option(argc, argv, "+", OPTIONS)) != -1;) {
        take_choice(option, optarg);
        asked.preload |= option == 'p';
        asked.audit |= option == 'a';
        if (option == 'd' || option == 'l')
            set_path_variable(option == 'd' ? "SPVMEND_DUMP" : "SPVMEND_LOG", optarg);
    }
    check_choices();
    layers_activate(entrances_for_command(asked, argv + optind));
    execvp(argv[optind], argv + optind);
    return 127;
}

const struct command command_run = {"run", "Run", "", "", run_main};
