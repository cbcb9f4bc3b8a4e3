/* Makes and destroys instances, devices and modules in many orders, and says whose commands a device has. */
#include "engine/base/file.h"
#include "tests/vk_layer/client.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

enum {
    CLIENTS = 8,
    DEVICES = 3,
    RELOADS = 5,
};

static void use_device(const VkShaderModuleCreateInfo *code)
{
    VK(DestroyShaderModule)(client.device, make_module(code), NULL);
}

static void *use_devices(void *code)
{
    VkDevice devices[DEVICES];
    open_instance(VK_API_VERSION_1_1);
    for (int i = 0; i < DEVICES; i++) {
        open_device("", NULL);
        devices[i] = client.device;
    }
    for (int i = 0; i < DEVICES; i++) {
        client.device = devices[i];
        use_device(code);
        close_device();
    }
    close_instance();
    return NULL;
}

/* One instance stays open throughout, as Mesa does not expect its last one to go while another is made. */
static void in_threads(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)argument;
    pthread_t threads[CLIENTS];
    open_instance(VK_API_VERSION_1_1);
    open_device("", NULL);
    for (int i = 0; i < CLIENTS; i++)
        expect(pthread_create(&threads[i], NULL, use_devices, (void *)code) == 0, "start a thread");
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(threads[i], NULL);
    use_device(code);
    close_device();
    close_instance();
}

static void reloading(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)argument;
    for (int i = 0; i < RELOADS; i++) {
        use_devices((void *)code);
        expect(!dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD), "unload the loader");
    }
}

/* Prints each command on standard input, and the library that it is in. */
static void owners(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)code, (void)argument;
    open_instance(VK_API_VERSION_1_3);
    open_device("", NULL);
    for (char name[200]; scanf("%199s", name) == 1;) {
        Dl_info owner;
        if (dladdr((void *)VK(GetDeviceProcAddr)(client.device, name), &owner))
            printf("%s %s\n", name, base_name(owner.dli_fname));
    }
    close_device();
    close_instance();
}

int main(int argc, char **argv)
{
    static const struct way WAYS[] = {{"threads", in_threads}, {"reloads", reloading}, {"owners", owners}};
    run_way(WAYS, COUNT_OF(WAYS), argc, argv);
    return 0;
}
