echo script for {{ ds_nodash }}
