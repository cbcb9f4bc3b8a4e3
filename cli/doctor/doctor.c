#include "cli/common/cli.h"
#include "cli/doctor/findings.h"
#include "cli/fixes/choices.h"

static int doctor_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        CHOICE_OPTIONS, ENTRANCE_OPTIONS, {"json", no_argument, NULL, 'j'}, {0}};
    bool is_json = false;
    for (int option; (option = next_option(argc, argv, "+", OPTIONS)) != -1;)
        is_json |= !take_choice(option, optarg);
    check_choices();
    show_library_errors();

    const struct machine *machine = this_machine();
    struct proof *proofs = allocate(machine->devices.count + 1, sizeof(*proofs));
    bool is_sound = true;
    for (size_t i = 0; i < machine->devices.count; i++) {
        show_progress(format("Trying %s", machine->devices.items[i].device.name));
        proofs[i] = prove_interception(&machine->devices.items[i]);
        is_sound &= proofs[i].entrance != NULL;
    }
    show_progress("");

    struct watch watch = {0};
    if (optind < argc)
        watch_command(&watch, argv + optind);
    struct findings findings = {machine, proofs, optind < argc ? &watch : NULL};
    (is_json ? print_findings_as_json : print_findings_as_text)(&findings);
    watch_free(&watch);
    return is_sound ? 0 : STATUS_FAILED;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Check that spvmend reaches this machine's devices, or one program",
    .usage = "[--json] [OPTION]... [-- COMMAND...]",
    .help =
        "  --json            print JSON\n" CHOICE_HELP ENTRANCE_HELP "\n"
        "With a command, doctor runs it as `spvmend run` would, and says what it loaded and whether its "
        "code\n"
        "reached spvmend. Its output goes to stderr. The exit status is 1 if a device cannot be reached.\n",
    .main = doctor_main,
};
