#include "daemon/main/services.h"

#include "daemon/main/service_list.h"

#define SERVICE(name) extern const struct service name##_service;
SERVICE_LIST
#undef SERVICE

#define SERVICE(name) &name##_service,
const struct service *const all_services[SERVICES_MOST + 1] = {SERVICE_LIST NULL};
