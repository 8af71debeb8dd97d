#include "daemon/lib/store/holders.h"

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"

void holders_replace(struct batch *batch, int64_t session, const json_t *holders)
{
    batch_add(batch, "DELETE FROM holders WHERE session = ?",
              json_pack("[I]", (json_int_t)session));
    size_t index;
    const json_t *holder;
    json_array_foreach (holders, index, holder)
        batch_add(batch, "INSERT INTO holders (session, what, holder, client) VALUES (?,?,?,?)",
                  json_pack("[I s s s?]", (json_int_t)session, row_text(holder, "what"),
                            row_text(holder, "by"), row_text(holder, "client")));
}

json_t *holders_read(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_query(database,
                          "SELECT what, holder AS \"by\", client FROM holders WHERE session = ?",
                          json_pack("[I]", (json_int_t)session), problem);
}
