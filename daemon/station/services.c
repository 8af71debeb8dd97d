#include "daemon/station/services.h"

#include "daemon/station/service.h"
#include "daemon/station/service_list.h"

#define SERVICE(name) extern const struct service name##_service;
SERVICE_LIST
#undef SERVICE

#define SERVICE(name) &name##_service,
const struct service *const services[SERVICES_MOST + 1] = {SERVICE_LIST NULL};

int services_load(const struct station_config *config, struct service_settings *settings,
                  struct problem *problem)
{
    *settings = (struct service_settings){0};
    for (size_t i = 0; services[i]; settings->loaded = ++i)
        if (services[i]->load && services[i]->load(config, &settings->of[i], problem) < 0)
            return -1;
    return 0;
}

void services_unload(struct service_settings *settings)
{
    for (size_t i = 0; i < settings->loaded && services[i]; i++)
        if (services[i]->unload && settings->of[i])
            services[i]->unload(settings->of[i]);
    *settings = (struct service_settings){0};
}
