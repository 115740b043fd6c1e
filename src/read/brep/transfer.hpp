/* Access to Open CASCADE's translator of single entities, which STEP and IGES share. */
#ifndef EW_READ_BREP_TRANSFER_HPP
#define EW_READ_BREP_TRANSFER_HPP

#include <Interface_Check.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_Reader.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

namespace brep
{

/* From version 7.9, healing is on only once the reader has been asked to transfer something. */
inline Handle(Transfer_TransientProcess) start_transfers(XSControl_Reader &reader)
{
    reader.TransferList(new TColStd_HSequenceOfTransient);
    Handle(Transfer_TransientProcess) process = reader.WS()->TransferReader()->TransientProcess();
    process->SetGraph(reader.WS()->HGraph());
    return process;
}

/* Whether anything has failed since the process was last cleared. */
inline bool has_failures(const Transfer_TransientProcess &process)
{
    for (int i = 1; i <= process.NbMapped(); i++)
        if (process.MapItem(i) && process.MapItem(i)->Check()->HasFailed())
            return true;
    return false;
}

} // namespace brep

#endif
